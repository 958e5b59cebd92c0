/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_SNAPSHOT_H
#define IB_DIM_SNAPSHOT_H

#include "qp.h"
#include "row.h"

/*
 * Fill @row with the first object whose id is at least *id, and update *id.
 * No lock is held from one call to the next.
 *
 * Return: false if there is none.
 */
typedef bool ib_dim_next_row_fn(struct ib_dim_dev *dev, unsigned long *id,
				struct ib_dim_row *row);

ib_dim_next_row_fn ib_dim_snapshot_next_dev;
ib_dim_next_row_fn ib_dim_snapshot_next_cq;
ib_dim_next_row_fn ib_dim_snapshot_next_qp;

void ib_dim_describe_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq,
			struct ib_dim_row *row);
void ib_dim_describe_qp(struct ib_dim_dev *dev, struct ib_qp *ibqp,
			const struct ib_dim_rings_state *rings,
			struct ib_dim_row *row);
void ib_dim_describe_settings(const struct ib_dim_settings *settings,
			      int nr_settings, struct ib_dim_row *row);
void ib_dim_describe_process(struct rdma_restrack_entry *res,
			     struct ib_dim_row *row);
const char *ib_dim_cq_state_name(struct ib_cq *ibcq);
int ib_dim_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr);

#endif /* IB_DIM_SNAPSHOT_H */
