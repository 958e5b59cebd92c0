/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_HOOK_SWITCH_H
#define IB_DIM_HOOK_SWITCH_H

#include "object/device.h"

void ib_dim_switch_borrow(struct ib_dim_dev *dev);
void ib_dim_switch_return(struct ib_dim_dev *dev);
void ib_dim_switch_check_new_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq);

#endif /* IB_DIM_HOOK_SWITCH_H */
