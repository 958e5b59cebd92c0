/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_VIEW_VENDOR_H
#define IB_DIM_VIEW_VENDOR_H

#include <rdma/ib_dim_vendor.h>

#include "object/device.h"
#include "row.h"

void ib_dim_vendor_describe_dev(struct ib_dim_dev *dev, struct ib_dim_row *row);
void ib_dim_vendor_describe_qp(struct ib_dim_dev *dev, struct ib_qp *ibqp,
			       const struct ib_qp_attr *attr,
			       struct ib_dim_row *row);
struct dentry *ib_dim_vendor_create_qp_file(struct ib_dim_dev *dev, struct dentry *dir);

#endif /* IB_DIM_VIEW_VENDOR_H */
