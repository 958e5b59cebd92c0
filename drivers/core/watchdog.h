/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_WATCHDOG_H
#define IB_DIM_WATCHDOG_H

#include "qp.h"

void ib_dim_watchdog_init(struct ib_dim_dev *dev);
void ib_dim_watchdog_run_soon(struct ib_dim_dev *dev);
bool ib_dim_watchdog_poll_ended(struct ib_dim_cq *cq);
void ib_dim_watchdog_finish_probe(struct ib_dim_cq *cq);
const char *ib_dim_stall_reason(const struct ib_dim_qp *qp);

#endif /* IB_DIM_WATCHDOG_H */
