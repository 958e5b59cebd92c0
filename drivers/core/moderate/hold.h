/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_MODERATE_HOLD_H
#define IB_DIM_MODERATE_HOLD_H

#include "state.h"

void ib_dim_hold_init(struct ib_dim_moderated_cq *mcq);
void ib_dim_hold_begin(struct ib_dim_moderated_cq *mcq, u64 now_ns, u32 hold_ns);
void ib_dim_hold_set_backstop(struct ib_dim_moderated_cq *mcq, u32 usecs);
void ib_dim_hold_saw_post(struct ib_dim_moderated_cq *mcq);
void ib_dim_hold_end_early(struct ib_dim_moderated_cq *mcq);
void ib_dim_hold_finish(struct ib_dim_moderated_cq *mcq);

#endif /* IB_DIM_MODERATE_HOLD_H */
