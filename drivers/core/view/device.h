/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_VIEW_DEVICE_H
#define IB_DIM_VIEW_DEVICE_H

#include "object/device.h"
#include "row.h"

void ib_dim_describe_dev(struct ib_dim_dev *dev, struct ib_dim_row *row);

#endif /* IB_DIM_VIEW_DEVICE_H */
