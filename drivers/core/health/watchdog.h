/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_HEALTH_WATCHDOG_H
#define IB_DIM_HEALTH_WATCHDOG_H

#include "state.h"

void ib_dim_watchdog_init_dev(struct ib_dim_watched_dev *wdev);
void ib_dim_watchdog_init_cq(struct ib_dim_watched_cq *wcq);
void ib_dim_watchdog_init_qp(struct ib_dim_watched_qp *wqp);
void ib_dim_watchdog_run_soon(struct ib_dim_dev *dev);
void ib_dim_watchdog_stop(struct ib_dim_dev *dev);
const char *ib_dim_stall_reason(struct ib_dim_qp *qp);

#endif /* IB_DIM_HEALTH_WATCHDOG_H */
