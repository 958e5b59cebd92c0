/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_HOOK_HANDLER_H
#define IB_DIM_HOOK_HANDLER_H

#include "object/cq.h"

void ib_dim_wrap_handler(struct ib_dim_cq *cq);
void ib_dim_unwrap_handler(struct ib_dim_cq *cq);

#endif /* IB_DIM_HOOK_HANDLER_H */
