// SPDX-License-Identifier: GPL-2.0
/* Taking a device on, under traffic, and giving it back. */
#include <linux/slab.h>

#include "attach.h"
#include "cq.h"
#include "debugfs.h"
#include "grace.h"
#include "kernel_dim.h"
#include "qp.h"
#include "vendor.h"
#include "watchdog.h"

/* By ib_device.index, which a rename leaves alone. */
static DEFINE_XARRAY(devices);

/* Return: NULL if ib_dim does not manage the device, or is letting go of it. */
struct ib_dim_dev *ib_dim_dev_get(struct ib_device *ibdev)
{
	struct ib_dim_dev *dev = ib_dim_dev_find(ibdev);

	return dev && refcount_inc_not_zero(&dev->users) ? dev : NULL;
}

/* Get the first device that @net can see, from *index on, and update *index. */
struct ib_dim_dev *ib_dim_dev_get_next(struct net *net, unsigned long *index)
{
	struct ib_dim_dev *dev;

	for (;; ++*index) {
		do {
			dev = xa_find(&devices, index, U32_MAX, XA_PRESENT);
		} while (dev && !refcount_inc_not_zero(&dev->users));
		if (!dev || rdma_dev_access_netns(dev->ibdev, net))
			return dev;
		ib_dim_dev_put(dev);
	}
}

void ib_dim_dev_put(struct ib_dim_dev *dev)
{
	if (refcount_dec_and_test(&dev->users))
		complete(&dev->unused);
}

/* Apply @change, and the device's adaptive-moderation switch, to live CQs. */
void ib_dim_dev_configure(struct ib_dim_dev *dev,
			  const struct ib_dim_settings *change)
{
	struct ib_dim_cq *cq;

	lockdep_assert_held(&dev->lock);

	ib_dim_settings_merge(&dev->settings, change);
	dev->switched_on = dev->ibdev->use_cq_dim;
	list_for_each_entry(cq, &dev->cqs, dev_node)
		ib_dim_cq_reconfigure(cq);
}

static int dev_add(struct ib_device *ibdev)
{
	struct ib_dim_dev *dev;

	dev = kzalloc(sizeof(*dev), GFP_KERNEL);
	if (!dev)
		goto no_memory;
	dev->callers = alloc_percpu(int);
	if (!dev->callers || xa_reserve(&devices, ibdev->index, GFP_KERNEL))
		goto free_dev;

	dev->ibdev = ibdev;
	dev->driver = ibdev->ops;
	dev->settings = ib_dim_defaults;
	dev->found_use_cq_dim = ibdev->use_cq_dim;
	dev->switched_on = true;
	init_completion(&dev->unused);
	mutex_init(&dev->lock);
	INIT_LIST_HEAD(&dev->cqs);
	INIT_LIST_HEAD(&dev->qps);
	INIT_LIST_HEAD(&dev->srqs);
	ib_dim_watchdog_init(dev);
	ib_dim_vendor_init_dev(dev);
	ib_dim_index_add(&ib_dim_object_index, &dev->entry, ibdev);
	ib_set_client_data(ibdev, &ib_dim_client, dev);

	/* Wrap before searching, so that no QP can go without our noticing. */
	ib_dim_wrap(dev);
	ib_dim_kernel_dim_borrow_switch(dev);
	mutex_lock(&dev->lock);
	ib_dim_qp_adopt_all(dev);
	mutex_unlock(&dev->lock);

	refcount_set(&dev->users, 1);
	xa_store(&devices, ibdev->index, dev, GFP_KERNEL);
	ib_dim_watchdog_run_soon(dev);
	ib_dim_debugfs_add(dev);
	ib_dim_vendor_add(dev);
	return 0;

free_dev:
	free_percpu(dev->callers);
	kfree(dev);
no_memory:
	ibdev_warn(ibdev, "ib_dim: out of memory; the device stays unmoderated\n");
	return -ENOMEM;
}

/*
 * Consumers may still be running, and destroying their objects, throughout.
 *
 * While the wrappers are in place, a recorded object cannot go without
 * dev->lock. So that is the time to detach every CQ: each hold ends in a poll,
 * no new one can start, and the hardware and the kernel's DIM are put back.
 * The records leave the index then too, for once the wrappers are off an
 * address could be reused without our knowing. A wrapper may be asleep in a
 * modify_cq, so the CQs' records are freed only once all have returned.
 */
static void dev_remove(struct ib_device *ibdev, void *client_data)
{
	struct ib_dim_dev *dev = client_data;

	ib_dim_vendor_remove(dev);
	ib_dim_debugfs_remove(dev);
	xa_erase(&devices, ibdev->index);
	ib_dim_dev_put(dev);
	wait_for_completion(&dev->unused);

	mutex_lock(&dev->lock);
	dev->leaving = true;
	ib_dim_qp_forget_all(dev);
	ib_dim_cq_disown_all(dev);
	mutex_unlock(&dev->lock);

	ib_dim_kernel_dim_return_switch(dev);
	ib_dim_unwrap(dev);
	cancel_delayed_work_sync(&dev->watchdog);
	ib_dim_cq_free_all(dev);

	ib_dim_index_del(&dev->entry);
	ib_dim_recorder_free(&dev->recorder);
	mutex_destroy(&dev->lock);
	free_percpu(dev->callers);
	ib_dim_free_later(&dev->entry, NULL);
}

static void dev_rename(struct ib_device *ibdev, void *client_data)
{
	ib_dim_vendor_remove(client_data);
	ib_dim_debugfs_remove(client_data);
	ib_dim_debugfs_add(client_data);
	ib_dim_vendor_add(client_data);
}

struct ib_client ib_dim_client = {
	.name = KBUILD_MODNAME,
	.add = dev_add,
	.remove = dev_remove,
	.rename = dev_rename,
};
