/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_KERNEL_DIM_H
#define IB_DIM_KERNEL_DIM_H

#include "cq.h"

void ib_dim_kernel_dim_borrow_switch(struct ib_dim_dev *dev);
void ib_dim_kernel_dim_return_switch(struct ib_dim_dev *dev);
void ib_dim_kernel_dim_check_new(struct ib_dim_dev *dev, struct ib_cq *ibcq);
void ib_dim_kernel_dim_await_command(struct ib_dim_cq *cq);
bool ib_dim_kernel_dim_is_calling(struct ib_dim_cq *cq);
void ib_dim_kernel_dim_halt(struct ib_dim_cq *cq);
void ib_dim_kernel_dim_park(struct ib_dim_cq *cq);
void ib_dim_kernel_dim_hide(struct ib_dim_cq *cq);
void ib_dim_kernel_dim_resume(struct ib_dim_cq *cq);

#endif /* IB_DIM_KERNEL_DIM_H */
