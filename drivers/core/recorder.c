// SPDX-License-Identifier: GPL-2.0
/*
 * The flight recorder: a device's latest stalled or failed QPs, as they were.
 * Consumers replace such a QP within seconds, and the evidence with it.
 */
#include <linux/slab.h>

#include "netlink.h"
#include "snapshot.h"

static void record(struct ib_dim_qp *qp, const char *event, time64_t at,
		   const struct ib_dim_rings_state *rings)
{
	struct ib_dim_recorder *recorder = &qp->dev->recorder;
	struct ib_dim_row **slot, *row;

	lockdep_assert_held(&qp->dev->lock);

	slot = &recorder->rows[recorder->nr_recorded % IB_DIM_RECORDER_ROWS];
	if (!*slot)
		*slot = kmalloc(sizeof(**slot), GFP_KERNEL);
	row = *slot;
	if (!row)
		return;

	ib_dim_row_clear(row);
	ib_dim_row_printf(row, "time", "%ptTZ", &at);
	ib_dim_row_text(row, "event", event);
	ib_dim_describe_qp(qp->dev, qp->ibqp, rings, row);
	recorder->nr_recorded++;
	ib_dim_netlink_notify(qp->dev->ibdev, row);
}

void ib_dim_recorder_note_stall(struct ib_dim_qp *qp)
{
	record(qp, "stall", ktime_get_real_seconds(), NULL);
}

/* Does nothing unless the QP has a failure that is not yet on record. */
void ib_dim_recorder_note_failure(struct ib_dim_qp *qp)
{
	struct ib_dim_failure *failure = &qp->failure;

	if (atomic_read_acquire(&failure->stage) != IB_DIM_FAILURE_SEEN)
		return;
	atomic_set(&failure->stage, IB_DIM_FAILURE_RECORDED);
	record(qp, "error", failure->at, &failure->rings);
}

/* An ib_dim_next_row_fn; ids count up from the first row ever recorded. */
bool ib_dim_recorder_next(struct ib_dim_dev *dev, unsigned long *id,
			  struct ib_dim_row *row)
{
	struct ib_dim_recorder *recorder = &dev->recorder;
	bool found;

	mutex_lock(&dev->lock);
	if (recorder->nr_recorded > IB_DIM_RECORDER_ROWS)
		*id = max(*id, recorder->nr_recorded - IB_DIM_RECORDER_ROWS);
	found = *id < recorder->nr_recorded;
	if (found)
		*row = *recorder->rows[*id % IB_DIM_RECORDER_ROWS];
	mutex_unlock(&dev->lock);
	return found;
}

void ib_dim_recorder_free(struct ib_dim_recorder *recorder)
{
	int i;

	for (i = 0; i < IB_DIM_RECORDER_ROWS; i++)
		kfree(recorder->rows[i]);
}
