/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_RESTRACK_H
#define IB_DIM_RESTRACK_H

#include <rdma/ib_verbs.h>

struct rdma_restrack_entry *ib_dim_restrack_next(struct ib_device *ibdev,
						 enum rdma_restrack_type type,
						 unsigned long *id);

#endif /* IB_DIM_RESTRACK_H */
