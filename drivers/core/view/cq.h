/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_VIEW_CQ_H
#define IB_DIM_VIEW_CQ_H

#include "object/device.h"
#include "row.h"

void ib_dim_describe_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq,
			struct ib_dim_row *row);
const char *ib_dim_cq_state_name(struct ib_cq *ibcq);

#endif /* IB_DIM_VIEW_CQ_H */
