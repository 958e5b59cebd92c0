/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_HEALTH_RECORDER_H
#define IB_DIM_HEALTH_RECORDER_H

#include "state.h"

bool ib_dim_recorder_catch_failure(struct ib_dim_qp *qp, const struct ib_wc *wc);
const struct ib_dim_failure *ib_dim_first_failure(struct ib_dim_qp *qp);

/* These need dev->lock, which the first two drop while they ask the adapter. */
void ib_dim_recorder_note_stall(struct ib_dim_qp *qp);
void ib_dim_recorder_note_failure(struct ib_dim_qp *qp);
const struct ib_dim_row *ib_dim_recorder_find(struct ib_dim_dev *dev, unsigned long *id);

static inline unsigned long ib_dim_recorder_count(struct ib_dim_dev *dev)
{
	return to_wdev(dev)->recorder.nr_recorded;
}

void ib_dim_recorder_init(struct ib_dim_dev *dev,
			  struct ib_dim_row *(*report)(const struct ib_dim_event *event));
void ib_dim_recorder_free(struct ib_dim_dev *dev);

#endif /* IB_DIM_HEALTH_RECORDER_H */
