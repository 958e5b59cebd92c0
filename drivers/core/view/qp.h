/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_VIEW_QP_H
#define IB_DIM_VIEW_QP_H

#include "object/qp.h"
#include "row.h"

void ib_dim_describe_qp(struct ib_dim_dev *dev, struct ib_qp *ibqp,
			const struct ib_dim_rings_state *rings,
			struct ib_dim_row *row);

#endif /* IB_DIM_VIEW_QP_H */
