/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_ATTACH_H
#define IB_DIM_ATTACH_H

#include "device.h"

struct ib_dim_cq;

void ib_dim_wrap(struct ib_dim_dev *dev);
void ib_dim_unwrap(struct ib_dim_dev *dev);
void ib_dim_wrap_handler(struct ib_dim_cq *cq);
void ib_dim_unwrap_handler(struct ib_dim_cq *cq);

#endif /* IB_DIM_ATTACH_H */
