/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An RDMA device under ib_dim, and the rules for everything that hangs off it.
 *
 * Layers
 *
 * A record of a device, CQ or QP begins with object/'s structure. Each layer
 * above wraps that in one of its own, as a driver wraps an ib_qp, and writes
 * nothing but its own. Documentation/architecture.md lists the layers.
 *
 * Lifetime
 *
 * ib_dim keeps a record of each kernel QP, of each CQ that is new or that such a
 * QP has used, and of each new SRQ. A record is unindexed by the wrapper of the
 * verb that destroys its object, and freed once every task has slept (grace.c).
 * So code that does not sleep may use any record that it finds, with no lock. That
 * covers a post whose completion lets its QP be destroyed before it returns.
 * Where spinlocks sleep, ib_dim_atomic_begin() makes up for it.
 *
 * A CQ is "attached" while it has a recorded QP. Only then may ib_dim act on
 * it unasked: run its timer, schedule its poller, program its hardware, or
 * touch the kernel's DIM. ib_free_cq() requires that no QP is left, and the
 * last QP's destruction detaches the CQ synchronously, so none of that can race
 * with the CQ's teardown, whether or not the kernel has pre_destroy_cq.
 *
 * Views find objects through restrack, and hold its reference while they look.
 * Whoever must drop dev->lock while using a QP's record pins it, and the QP's
 * destroyer waits for that.
 *
 * Locks, outermost first
 *
 * registry_lock  Which back end serves each device; see vendor.c.
 * dev->lock      The device's lists and settings; creating, attaching and
 *                freeing records. Never held across a wrapped create or
 *                destroy, since drivers nest those, nor across a query of the
 *                firmware, and never taken by the data path.
 * mcq->hw.lock   One modify_cq command at a time.
 * mcq->lock      The policy's state and the hold. Drivers may hold their own
 *                locks when they call in, so no verb is called under it.
 *
 * Counters have no lock. The rings' are atomic and exact. A CQ's belong to its
 * submitters, its poller or its event handler; they are statistics and hints,
 * and no completion depends on them.
 *
 * The promise
 *
 * When ib_core's poller asks to arm, the CQ is armed or its timer is running.
 * Whoever stops that timer schedules the poller, both under mcq->lock.
 */
#ifndef IB_DIM_OBJECT_DEVICE_H
#define IB_DIM_OBJECT_DEVICE_H

#include <linux/mutex.h>
#include <rdma/ib_verbs.h>

#include "index.h"

struct ib_dim_vendor;

struct ib_dim_dev {
	struct ib_dim_entry entry;
	struct ib_device *ibdev;
	refcount_t users;		/* that are not wrappers */
	struct completion unused;

	struct mutex lock;		/* guards the rest; see above */
	const struct ib_dim_vendor *vendor;	/* written under registry_lock too */
	bool vendor_forbids;		/* any moderation */
	bool leaving;
	unsigned long nr_unpinned;	/* QPs for which somebody was waiting */
	wait_queue_head_t unpinned;
	struct list_head cqs;
	struct list_head qps;
	struct list_head srqs;

	typeof_member(struct ib_device, ops) driver;	/* as they were found; constant */
};

extern const struct ib_dim_vendor ib_dim_generic_vendor;

static inline struct ib_dim_dev *ib_dim_dev_find(struct ib_device *ibdev)
{
	return ib_dim_index_find(&ib_dim_object_index, ibdev);
}

int ib_dim_dev_init(struct ib_dim_dev *dev, struct ib_device *ibdev);
void ib_dim_dev_publish(struct ib_dim_dev *dev);
void ib_dim_dev_withdraw(struct ib_dim_dev *dev);
void ib_dim_dev_free(struct ib_dim_dev *dev);
void ib_dim_dev_set_vendor(struct ib_dim_dev *dev, const struct ib_dim_vendor *vendor);

struct ib_dim_dev *ib_dim_dev_get(struct ib_device *ibdev);
struct ib_dim_dev *ib_dim_dev_get_next(struct net *net, unsigned long *index);
void ib_dim_dev_put(struct ib_dim_dev *dev);

#endif /* IB_DIM_OBJECT_DEVICE_H */
