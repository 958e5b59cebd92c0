/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_IDLE_H
#define IB_DIM_IDLE_H

#include <linux/types.h>

struct ib_dim_cpu_reading {
	unsigned int cpu;
	u32 idle_usecs;
};

struct ib_dim_idle_meter {
	struct ib_dim_cpu_reading poller;
	struct ib_dim_cpu_reading submitter;
};

u32 ib_dim_idle_ns(struct ib_dim_idle_meter *meter, unsigned int submitter_cpu);

#endif /* IB_DIM_IDLE_H */
