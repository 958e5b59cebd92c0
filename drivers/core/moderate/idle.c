// SPDX-License-Identifier: GPL-2.0
/*
 * How long a CQ's load has left its CPUs unused. The tickless scheduler keeps
 * the idle times; with nohz=off they stand still. A CPU hog leaves none, so the
 * time that it gets because of a hold is added, as far as timers can see it.
 */
#include <linux/kernel_stat.h>
#include <linux/minmax.h>
#include <linux/smp.h>
#include <linux/tick.h>

#include "idle.h"

/* A submitter that has run for longer than this without a sleep has work in hand. */
#define BUSY_HOLDS 8

DEFINE_PER_CPU(struct ib_dim_load_watch, ib_dim_load_watches);

/*
 * From the timer of a hold. The interrupted task may be about to post, so it is
 * a bystander only when it is seen for the second time.
 */
void ib_dim_idle_check_for_bystander(u64 now_ns, u64 held_ns)
{
	struct ib_dim_load_watch *watch = raw_cpu_ptr(&ib_dim_load_watches);
	s64 quiet_ns = now_ns - watch->active_at_ns;

	watch->active_at_ns = now_ns;
	if ((current->flags & PF_KTHREAD) || current == watch->submitter)
		return;
	if (current == watch->suspect &&
	    now_ns - watch->woke_at_ns < held_ns * BUSY_HOLDS)
		watch->bystanders_usecs += (u32)clamp_t(s64, quiet_ns, 0, U32_MAX) /
					   NSEC_PER_USEC;
	watch->suspect = current;
}

static u32 read_idle_usecs(unsigned int cpu)
{
	return get_cpu_idle_time_us(cpu, NULL) + get_cpu_iowait_time_us(cpu, NULL) +
	       READ_ONCE(per_cpu(ib_dim_load_watches, cpu).bystanders_usecs);
}

/* Return: the idle time of the CPU last read, before moving on to @cpu. */
static u32 advance(struct ib_dim_cpu_reading *reading, unsigned int cpu)
{
	u32 total = read_idle_usecs(reading->cpu);
	/* The two times are not read at once, so their sum can dip. */
	s32 idle = total - reading->idle_usecs;

	reading->idle_usecs = cpu == reading->cpu ? total : read_idle_usecs(cpu);
	reading->cpu = cpu;
	return max(idle, 0);
}

/*
 * Completions cost time where they are polled and where their submitter is
 * woken, so either CPU can be the bottleneck.
 *
 * Return: the lesser idle time of the two since the last call.
 */
u32 ib_dim_idle_ns(struct ib_dim_idle_meter *meter, unsigned int submitter_cpu)
{
	unsigned int poller_cpu = smp_processor_id();
	bool one_cpu = poller_cpu == submitter_cpu &&
		       meter->poller.cpu == meter->submitter.cpu;
	u32 usecs = advance(&meter->poller, poller_cpu);

	if (one_cpu)
		meter->submitter = meter->poller;
	else
		usecs = min(usecs, advance(&meter->submitter, submitter_cpu));
	return min_t(u64, (u64)usecs * NSEC_PER_USEC, U32_MAX);
}
