/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_HARDWARE_H
#define IB_DIM_HARDWARE_H

#include <linux/mutex.h>
#include <linux/workqueue.h>

struct ib_dim_cq;
struct ib_dim_settings;

/* As modify_cq takes it; all zero is no moderation. */
struct ib_dim_hw_setting {
	u16 count;
	u16 usecs;
};

struct ib_dim_hardware {
	/* Under cq->lock. */
	bool in_use;			/* as the policy's actuator */
	struct ib_dim_hw_setting wanted;
	unsigned long next_command_at;
	struct delayed_work work;

	struct mutex lock;		/* guards the rest; see device.h */
	bool taken;			/* the kernel's DIM may not program it */
	bool dirty;			/* it holds a setting of ours */
	struct ib_dim_hw_setting programmed;
	struct ib_dim_hw_setting consumers;
	u64 commands;
	u64 failures;
};

void ib_dim_hardware_init(struct ib_dim_cq *cq);
void ib_dim_hardware_configure(struct ib_dim_cq *cq,
			       const struct ib_dim_settings *settings);
void ib_dim_hardware_give_back(struct ib_dim_cq *cq);
bool ib_dim_hardware_request(struct ib_dim_cq *cq);
int ib_dim_hardware_foreign_request(struct ib_dim_cq *cq, u16 count, u16 usecs);

#endif /* IB_DIM_HARDWARE_H */
