/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_RECORDER_H
#define IB_DIM_RECORDER_H

#include "row.h"

#define IB_DIM_RECORDER_ROWS 64

struct ib_dim_dev;
struct ib_dim_qp;

/* Under dev->lock. */
struct ib_dim_recorder {
	unsigned long nr_recorded;
	struct ib_dim_row *rows[IB_DIM_RECORDER_ROWS];
};

void ib_dim_recorder_note_stall(struct ib_dim_qp *qp);
void ib_dim_recorder_note_failure(struct ib_dim_qp *qp);
bool ib_dim_recorder_next(struct ib_dim_dev *dev, unsigned long *id,
			  struct ib_dim_row *row);
void ib_dim_recorder_free(struct ib_dim_recorder *recorder);

#endif /* IB_DIM_RECORDER_H */
