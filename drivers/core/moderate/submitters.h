/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_SUBMITTERS_H
#define IB_DIM_SUBMITTERS_H

#include <linux/types.h>

enum ib_dim_habit {
	IB_DIM_HABIT_UNKNOWN,
	IB_DIM_HABIT_WAITS,		/* for each answer */
	IB_DIM_HABIT_CARRIES_ON,
};

/* Hints, written with no lock. A task is compared and never followed. */
struct ib_dim_submitters {
	const void *task;		/* that posted last */
	const void *previous_task;
	const void *waiter;
	unsigned int cpu;
	u32 first_send;			/* the CQ's count, as the task's turn began */
	u32 first_sleeps;		/* and its own */
	u32 previous_sleeps_if_waiter;	/* at the least, by its next turn */
	u16 waiter_turns_left;		/* for which it is taken on trust */
	u8 habit;			/* an enum ib_dim_habit */
	s8 evidence;			/* that one of the two is a waiter */
	bool is_worker;
	bool workers_are_proxies;
};

u32 ib_dim_other_task_posted(struct ib_dim_submitters *submitters, u32 sends);
u32 ib_dim_waiter_cycle_ns(unsigned int cpu, u64 now_ns);

#endif /* IB_DIM_SUBMITTERS_H */
