// SPDX-License-Identifier: GPL-2.0
/*
 * use_cq_dim is the flag behind "rdma dev set X adaptive-moderation". While
 * ib_dim is loaded it switches ib_dim. Most drivers leave it off, which is no
 * wish of the admin's, so there ib_dim borrows it and turns it on. An "off" that
 * is the admin's stays.
 */
#include <linux/slab.h>

#include "object/restrack.h"
#include "switch.h"

static bool any_cq_has_kernel_dim(struct ib_device *ibdev)
{
	struct rdma_restrack_entry *res;
	unsigned long id;
	bool found = false;

	for (id = 0; !found && (res = ib_dim_restrack_next(ibdev, RDMA_RESTRACK_CQ, &id)); id++) {
		found = container_of(res, struct ib_cq, res)->dim;
		rdma_restrack_put(res);
		cond_resched();
	}
	return found;
}

/*
 * mlx5 starts with it on, though a software adapter with its id need not. And a
 * CQ gets a DIM only while it is on.
 */
static bool was_ever_on(struct ib_device *ibdev)
{
	return (ibdev->ops.driver_id == RDMA_DRIVER_MLX5 && !ib_uses_virt_dma(ibdev)) ||
	       any_cq_has_kernel_dim(ibdev);
}

/* How the switch should stand on a device that ib_dim has not met before. */
struct ib_dim_switch ib_dim_switch_find(struct ib_device *ibdev)
{
	return (struct ib_dim_switch) {
		.found_on = ibdev->use_cq_dim,
		.on = ibdev->use_cq_dim || !was_ever_on(ibdev),
	};
}

void ib_dim_switch_take(struct ib_dim_dev *dev)
{
	dev->ibdev->use_cq_dim = to_hdev(dev)->taken_switch.on;
}

/* Put it back as it was found. Return: how it stood. */
struct ib_dim_switch ib_dim_switch_return(struct ib_dim_dev *dev)
{
	struct ib_dim_switch position = to_hdev(dev)->taken_switch;

	position.on = dev->ibdev->use_cq_dim;
	dev->ibdev->use_cq_dim = position.found_on;
	return position;
}

/* If ib_core has just given a CQ a DIM only because the switch is now ours, take it away. */
void ib_dim_switch_check_new_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq)
{
	if (to_hdev(dev)->taken_switch.found_on)
		return;
	kfree(ibcq->dim);
	ibcq->dim = NULL;
}
