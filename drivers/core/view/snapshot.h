/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_VIEW_SNAPSHOT_H
#define IB_DIM_VIEW_SNAPSHOT_H

#include "health/state.h"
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
ib_dim_next_row_fn ib_dim_snapshot_next_event;

struct ib_dim_row *ib_dim_snapshot_event(const struct ib_dim_event *event);

#endif /* IB_DIM_VIEW_SNAPSHOT_H */
