// SPDX-License-Identifier: GPL-2.0
/*
 * How long a CQ's load has left its CPUs idle. The tickless scheduler keeps
 * the times; with nohz=off they stand still, and no CPU ever looks idle.
 */
#include <linux/minmax.h>
#include <linux/smp.h>
#include <linux/tick.h>

#include "idle.h"

static u32 read_idle_usecs(unsigned int cpu)
{
	return get_cpu_idle_time_us(cpu, NULL) + get_cpu_iowait_time_us(cpu, NULL);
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
