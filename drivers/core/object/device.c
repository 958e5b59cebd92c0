// SPDX-License-Identifier: GPL-2.0
/* A device's record, and the references of those who are not wrappers. */
#include <rdma/ib_dim_vendor.h>

#include "device.h"
#include "grace.h"

const struct ib_dim_vendor ib_dim_generic_vendor = { .name = "generic" };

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

/* @dev begins a zeroed allocation, which ib_dim_dev_free() frees if this succeeds. */
int ib_dim_dev_init(struct ib_dim_dev *dev, struct ib_device *ibdev)
{
	int err = xa_reserve(&devices, ibdev->index, GFP_KERNEL);

	if (err)
		return err;
	dev->ibdev = ibdev;
	dev->driver = ibdev->ops;
	dev->vendor = &ib_dim_generic_vendor;
	init_completion(&dev->unused);
	mutex_init(&dev->lock);
	init_waitqueue_head(&dev->unpinned);
	INIT_LIST_HEAD(&dev->cqs);
	INIT_LIST_HEAD(&dev->qps);
	INIT_LIST_HEAD(&dev->srqs);
	ib_dim_index_add(&ib_dim_object_index, &dev->entry, ibdev);
	return 0;
}

/* From now on references can be had. */
void ib_dim_dev_publish(struct ib_dim_dev *dev)
{
	refcount_set(&dev->users, 1);
	xa_store(&devices, dev->ibdev->index, dev, GFP_KERNEL);
}

/* Wait out every reference, and take no new QP or SRQ on. */
void ib_dim_dev_withdraw(struct ib_dim_dev *dev)
{
	xa_erase(&devices, dev->ibdev->index);
	ib_dim_dev_put(dev);
	wait_for_completion(&dev->unused);

	mutex_lock(&dev->lock);
	dev->leaving = true;
	mutex_unlock(&dev->lock);
}

void ib_dim_dev_free(struct ib_dim_dev *dev)
{
	ib_dim_index_del(&dev->entry);
	mutex_destroy(&dev->lock);
	ib_dim_free_later(&dev->entry, NULL);
}

void ib_dim_dev_set_vendor(struct ib_dim_dev *dev, const struct ib_dim_vendor *vendor)
{
	lockdep_assert_held(&dev->lock);

	dev->vendor = vendor;
	dev->vendor_forbids = vendor->forbids_moderation &&
			      vendor->forbids_moderation(dev->ibdev);
}
