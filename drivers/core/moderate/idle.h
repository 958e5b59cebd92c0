/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_IDLE_H
#define IB_DIM_IDLE_H

#include <linux/percpu.h>
#include <linux/sched.h>

struct ib_dim_cpu_reading {
	unsigned int cpu;
	u32 idle_usecs;
};

struct ib_dim_idle_meter {
	struct ib_dim_cpu_reading poller;
	struct ib_dim_cpu_reading submitter;
};

/* Of the moderated load on one CPU. Hints, with no lock; tasks are only compared. */
struct ib_dim_load_watch {
	u64 active_at_ns;
	u64 woke_at_ns;			/* the submitter's first post after a sleep */
	unsigned long sleeps;
	const void *submitter;
	const void *suspect;
	u32 bystanders_usecs;
};

DECLARE_PER_CPU(struct ib_dim_load_watch, ib_dim_load_watches);

static inline void ib_dim_idle_saw_poll(u64 now_ns)
{
	raw_cpu_write(ib_dim_load_watches.active_at_ns, now_ns);
}

static inline void ib_dim_idle_saw_post(u64 now_ns)
{
	struct ib_dim_load_watch *watch = raw_cpu_ptr(&ib_dim_load_watches);

	watch->active_at_ns = now_ns;
	if (!in_task() || (current->flags & PF_KTHREAD) ||
	    (current == watch->submitter && current->nvcsw == watch->sleeps))
		return;
	if (current != watch->submitter)
		watch->suspect = NULL;
	watch->submitter = current;
	watch->sleeps = current->nvcsw;
	watch->woke_at_ns = now_ns;
}

void ib_dim_idle_check_for_bystander(u64 now_ns, u64 held_ns);
u32 ib_dim_idle_ns(struct ib_dim_idle_meter *meter, unsigned int submitter_cpu);

#endif /* IB_DIM_IDLE_H */
