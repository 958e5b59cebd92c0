/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_CONTROL_H
#define IB_DIM_CONTROL_H

#include "health/state.h"

int ib_dim_control_init(void);
void ib_dim_control_exit(void);
struct ib_dim_row *ib_dim_control_report(const struct ib_dim_event *event);

#endif /* IB_DIM_CONTROL_H */
