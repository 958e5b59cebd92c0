/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_HOOK_LAYOUT_H
#define IB_DIM_HOOK_LAYOUT_H

int ib_dim_check_layout(void);

#endif /* IB_DIM_HOOK_LAYOUT_H */
