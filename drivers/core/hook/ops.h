/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_HOOK_OPS_H
#define IB_DIM_HOOK_OPS_H

#include "state.h"
#include "switch.h"

int ib_dim_hook_init(struct ib_dim_hooked_dev *hdev);
void ib_dim_hook_free(struct ib_dim_hooked_dev *hdev);
void ib_dim_hook(struct ib_dim_dev *dev, struct ib_dim_switch position);
struct ib_dim_switch ib_dim_unhook(struct ib_dim_dev *dev);

#endif /* IB_DIM_HOOK_OPS_H */
