/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_KERNEL_DIM_H
#define IB_DIM_KERNEL_DIM_H

#include "state.h"

void ib_dim_kernel_dim_await_command(struct ib_dim_moderated_cq *mcq);
bool ib_dim_kernel_dim_is_calling(struct ib_dim_moderated_cq *mcq);
void ib_dim_kernel_dim_halt(struct ib_dim_moderated_cq *mcq);
void ib_dim_kernel_dim_park(struct ib_dim_moderated_cq *mcq);
void ib_dim_kernel_dim_hide(struct ib_dim_moderated_cq *mcq);
struct ib_dim_hw_setting ib_dim_kernel_dim_setting(struct ib_dim_moderated_cq *mcq);
void ib_dim_kernel_dim_resume(struct ib_dim_moderated_cq *mcq);

#endif /* IB_DIM_KERNEL_DIM_H */
