/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_MODERATE_FLOW_H
#define IB_DIM_MODERATE_FLOW_H

#include "state.h"

void ib_dim_flow_init_cq(struct ib_dim_moderated_cq *mcq);
void ib_dim_flow_first_post_of_jiffy(struct ib_dim_moderated_qp *mqp);
void ib_dim_flow_other_task_posts(struct ib_dim_moderated_cq *mcq);
void ib_dim_flow_timed_answer(struct ib_dim_moderated_qp *mqp);
void ib_dim_flow_describe(const struct ib_dim_moderated_cq *mcq, struct ib_dim_sample *sample);

#endif /* IB_DIM_MODERATE_FLOW_H */
