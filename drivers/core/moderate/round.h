/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_MODERATE_ROUND_H
#define IB_DIM_MODERATE_ROUND_H

#include "state.h"

bool ib_dim_round_ended(struct ib_dim_moderated_cq *mcq);
int ib_dim_round_arm_failed(struct ib_dim_moderated_cq *mcq, int err);

#endif /* IB_DIM_MODERATE_ROUND_H */
