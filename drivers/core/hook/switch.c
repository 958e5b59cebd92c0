// SPDX-License-Identifier: GPL-2.0
/*
 * use_cq_dim is the flag behind "rdma dev set X adaptive-moderation". While
 * ib_dim is loaded it switches ib_dim, and it starts out on.
 */
#include <linux/slab.h>

#include "state.h"
#include "switch.h"

void ib_dim_switch_borrow(struct ib_dim_dev *dev)
{
	to_hdev(dev)->found_use_cq_dim = dev->ibdev->use_cq_dim;
	dev->ibdev->use_cq_dim = true;
}

void ib_dim_switch_return(struct ib_dim_dev *dev)
{
	dev->ibdev->use_cq_dim = to_hdev(dev)->found_use_cq_dim;
}

/* If ib_core has just given a CQ a DIM only because we hold the switch on, take it away. */
void ib_dim_switch_check_new_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq)
{
	if (to_hdev(dev)->found_use_cq_dim)
		return;
	kfree(ibcq->dim);
	ibcq->dim = NULL;
}
