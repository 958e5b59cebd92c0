/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_MODERATE_HARDWARE_H
#define IB_DIM_MODERATE_HARDWARE_H

#include "state.h"

void ib_dim_hardware_init(struct ib_dim_moderated_cq *mcq, bool is_new);
bool ib_dim_hardware_can_serve(const struct ib_dim_dev *dev,
			       const struct ib_dim_moderated_cq *mcq,
			       const struct ib_dim_settings *settings);
void ib_dim_hardware_configure(struct ib_dim_moderated_cq *mcq,
			       const struct ib_dim_settings *settings);
void ib_dim_hardware_give_back(struct ib_dim_moderated_cq *mcq);
bool ib_dim_hardware_request(struct ib_dim_moderated_cq *mcq);
int ib_dim_hardware_foreign_request(struct ib_dim_moderated_cq *mcq, u16 count, u16 usecs);

#endif /* IB_DIM_MODERATE_HARDWARE_H */
