/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_HOOK_SWITCH_H
#define IB_DIM_HOOK_SWITCH_H

#include "state.h"

struct ib_dim_switch ib_dim_switch_find(struct ib_device *ibdev);
void ib_dim_switch_take(struct ib_dim_dev *dev);
struct ib_dim_switch ib_dim_switch_return(struct ib_dim_dev *dev);
void ib_dim_switch_check_new_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq);

#endif /* IB_DIM_HOOK_SWITCH_H */
