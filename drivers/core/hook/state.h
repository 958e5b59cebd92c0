/* SPDX-License-Identifier: GPL-2.0 */
/* What the wrappers keep of a device. */
#ifndef IB_DIM_HOOK_STATE_H
#define IB_DIM_HOOK_STATE_H

#include <linux/percpu.h>

#include "health/state.h"

/* The device's adaptive-moderation switch; see switch.c. */
struct ib_dim_switch {
	bool found_on;
	bool on;
};

struct ib_dim_hooked_dev {
	struct ib_dim_watched_dev wdev;
	int __percpu *callers;		/* that may sleep in a wrapper, summed over CPUs */
	struct delayed_work search;	/* for QPs that came or went unnoticed */
	bool wrapped;			/* in full; under dev->lock */
	struct ib_dim_switch taken_switch;
};

static inline struct ib_dim_hooked_dev *to_hdev(struct ib_dim_dev *dev)
{
	return container_of(dev, struct ib_dim_hooked_dev, wdev.mdev.dev);
}

/*
 * The device's records and the module stay for as long as a wrapper does not
 * sleep, which posting to a kernel QP, polling and arming never do (but see
 * ib_dim_atomic_begin()). Any other call into the driver goes between these two.
 */
static inline struct ib_dim_dev *enter(struct ib_device *ibdev)
{
	struct ib_dim_dev *dev = ib_dim_dev_find(ibdev);

	this_cpu_inc(*to_hdev(dev)->callers);
	return dev;
}

static inline void leave(struct ib_dim_dev *dev)
{
	this_cpu_dec(*to_hdev(dev)->callers);
}

#endif /* IB_DIM_HOOK_STATE_H */
