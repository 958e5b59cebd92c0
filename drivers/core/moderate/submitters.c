// SPDX-License-Identifier: GPL-2.0
/*
 * Who posts to a CQ. A "waiter" is a depth-1 job in a deep job's queue: it
 * sleeps once for each message that it sends, and takes turns with a task that
 * does not. The CQ's totals hide it, yet it would wait out every hold. Tasks
 * that all wait are no such case, since they share what a hold gains.
 */
#include <linux/mm_types.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>

#include "submitters.h"

/* Any task may be preempted when it would have slept, so it takes many turns. */
#define TURNS_TO_BE_SURE 8
/* Only holds show a waiter clearly, and each new look costs it a dozen. */
#define TURNS_TO_REMEMBER 16384

/* For each CPU, since any CQ's batches keep a waiter from running there. */
struct waiter {
	u64 seen_at_ns;
	u64 cycle_ns;		/* since the time before */
};

static DEFINE_PER_CPU(struct waiter, waiters);

static void note_waiter(void)
{
	struct waiter *waiter = raw_cpu_ptr(&waiters);
	u64 now_ns = ktime_get_ns();

	WRITE_ONCE(waiter->cycle_ns, now_ns - READ_ONCE(waiter->seen_at_ns));
	WRITE_ONCE(waiter->seen_at_ns, now_ns);
}

static enum ib_dim_habit habit_of(const struct ib_dim_submitters *submitters,
				  const struct task_struct *task)
{
	/* An interrupt posts for no task, and a kernel thread for many. */
	if (task != submitters->previous_task || !in_task() || (task->flags & PF_KTHREAD))
		return IB_DIM_HABIT_UNKNOWN;
	if ((s32)(task->nvcsw - submitters->previous_sleeps_if_waiter) < 0)
		return IB_DIM_HABIT_CARRIES_ON;
	return IB_DIM_HABIT_WAITS;
}

static void begin_turn(struct ib_dim_submitters *submitters,
		       const struct task_struct *task, u32 sends)
{
	enum ib_dim_habit habit = habit_of(submitters, task);
	bool unlike = habit && submitters->habit && habit != submitters->habit;

	submitters->evidence = clamp(submitters->evidence + (unlike ? 1 : -2),
				     0, 2 * TURNS_TO_BE_SURE);
	if (habit == IB_DIM_HABIT_WAITS && submitters->evidence >= TURNS_TO_BE_SURE) {
		submitters->waiter = task;
		submitters->waiter_turns_left = TURNS_TO_REMEMBER;
	}
	if (habit && task == submitters->waiter && submitters->waiter_turns_left) {
		submitters->waiter_turns_left--;
		note_waiter();
	}

	submitters->habit = habit;
	submitters->previous_task = submitters->task;
	submitters->previous_sleeps_if_waiter = submitters->first_sleeps +
						sends - submitters->first_send;
	submitters->first_send = sends;
	submitters->first_sleeps = task->nvcsw;
	submitters->is_worker = task->flags & PF_WQ_WORKER;
	WRITE_ONCE(submitters->task, task);
}

/*
 * The block layer may leave a post to a worker, which then runs at once. A
 * kernel thread keeps the address space of the process that ran before it.
 */
static const struct task_struct *process_behind_worker(void)
{
#ifdef CONFIG_MEMCG
	return rcu_dereference(current->active_mm->owner) ?: current;
#else
	return current;
#endif
}

/*
 * For a post by any task but @submitters->task. @sends is the CQ's count.
 *
 * Return: how often the submitter has slept.
 */
u32 ib_dim_other_task_posted(struct ib_dim_submitters *submitters, u32 sends)
{
	const struct task_struct *task = current;
	u32 sleeps;

	rcu_read_lock();
	if (submitters->workers_are_proxies && (task->flags & PF_WQ_WORKER))
		task = process_behind_worker();
	if (task != submitters->task)
		begin_turn(submitters, task, sends);
	sleeps = task->nvcsw;
	rcu_read_unlock();
	return sleeps;
}

/* Return: how often a waiter has been posting from @cpu; U32_MAX is never. */
u32 ib_dim_waiter_cycle_ns(unsigned int cpu, u64 now_ns)
{
	const struct waiter *waiter = per_cpu_ptr(&waiters, cpu);
	s64 absent_ns = now_ns - READ_ONCE(waiter->seen_at_ns);

	return min_t(u64, max_t(s64, absent_ns, READ_ONCE(waiter->cycle_ns)), U32_MAX);
}
