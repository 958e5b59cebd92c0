/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An RDMA device under ib_dim, and the rules for everything that hangs off it.
 *
 * Lifetime
 *
 * ib_dim keeps a record of each kernel QP, of each CQ that such a QP has used,
 * and of each new SRQ. A record is unindexed by the wrapper of the verb that
 * destroys its object, and freed once every task has slept (grace.c). So code
 * that does not sleep may use any record that it finds, with no lock. That
 * covers a post whose completion lets its QP be destroyed before it returns.
 *
 * A CQ is "attached" while it has a recorded QP. Only then may ib_dim act on
 * it unasked: run its timer, schedule its poller, program its hardware, or
 * touch the kernel's DIM. ib_free_cq() requires that no QP is left, and the
 * last QP's destruction detaches the CQ synchronously, so none of that can race
 * with the CQ's teardown, whether or not the kernel has pre_destroy_cq.
 *
 * Views find objects through restrack, and hold its reference while they look.
 *
 * Locks, outermost first
 *
 * registry_lock  Which back end serves each device; see vendor.c.
 * dev->lock      The device's lists and settings; creating, attaching and
 *                freeing records. Never held across a wrapped create or
 *                destroy, since drivers nest those, and never taken by the
 *                data path.
 * cq->hw.lock    One modify_cq command at a time.
 * cq->lock       The policy's state and the hold. Drivers may hold their own
 *                locks when they call in, so no verb is called under it.
 *
 * Counters have no lock. The rings' are atomic and exact. A CQ's belong to its
 * poller or to its event handler; they are statistics and hints, and no
 * completion depends on them.
 *
 * The promise
 *
 * When ib_core's poller asks to arm, the CQ is armed or it is held. A held CQ
 * has a timer running, and whoever ends the hold schedules the poller, both
 * under cq->lock.
 */
#ifndef IB_DIM_DEVICE_H
#define IB_DIM_DEVICE_H

#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <rdma/ib_verbs.h>

#include "index.h"
#include "recorder.h"
#include "settings.h"
#include "stats.h"

struct ib_dim_dev {
	struct ib_dim_entry entry;
	struct ib_device *ibdev;
	int __percpu *callers;		/* that may sleep in a wrapper, summed over CPUs */
	bool found_use_cq_dim;
	refcount_t users;		/* that are not wrappers */
	struct completion unused;

	struct mutex lock;		/* see above */
	struct ib_dim_settings settings;
	bool switched_on;		/* use_cq_dim, as last acted on */
	const struct ib_dim_vendor *vendor;	/* written under registry_lock too */
	bool vendor_forbids;		/* any moderation */
	bool leaving;
	struct list_head cqs;
	struct list_head qps;
	struct list_head srqs;
	struct ib_dim_recorder recorder;
	struct ib_dim_stats retired;	/* of CQs since reset or destroyed */

	bool missed_a_qp;		/* asks the watchdog for a new search */
	struct delayed_work watchdog;
	struct dentry *debugfs;
	struct list_head vendor_node;	/* these two under registry_lock */
	struct dentry *vendor_file;

	typeof_member(struct ib_device, ops) driver;	/* as they were found */
};

static inline struct ib_dim_dev *ib_dim_dev_find(struct ib_device *ibdev)
{
	return ib_dim_index_find(&ib_dim_object_index, ibdev);
}

extern struct ib_client ib_dim_client;

struct ib_dim_dev *ib_dim_dev_get(struct ib_device *ibdev);
struct ib_dim_dev *ib_dim_dev_get_next(struct net *net, unsigned long *index);
void ib_dim_dev_put(struct ib_dim_dev *dev);
void ib_dim_dev_configure(struct ib_dim_dev *dev,
			  const struct ib_dim_settings *change);

#endif /* IB_DIM_DEVICE_H */
