// SPDX-License-Identifier: GPL-2.0
/*
 * The flight recorder: a device's latest stalled or failed QPs, as they were.
 * Consumers replace such a QP within seconds, and the evidence with it.
 */
#include <linux/slab.h>

#include "recorder.h"

static void record(const struct ib_dim_event *event)
{
	struct ib_dim_recorder *recorder = &to_wdev(event->qp->dev)->recorder;
	struct ib_dim_row **slot, *row;

	lockdep_assert_held(&event->qp->dev->lock);

	row = recorder->report(event);
	if (!row)
		return;
	slot = &recorder->rows[recorder->nr_recorded++ % IB_DIM_RECORDER_ROWS];
	kfree(*slot);
	*slot = row;
}

void ib_dim_recorder_note_stall(struct ib_dim_qp *qp)
{
	record(&(struct ib_dim_event) { "stall", ktime_get_real_seconds(), qp });
}

/*
 * In a poller, before the failed completion is counted, since that makes the
 * rings unknown.
 *
 * Return: true if there is now something for ib_dim_recorder_note_failure().
 */
bool ib_dim_recorder_catch_failure(struct ib_dim_qp *qp, const struct ib_wc *wc)
{
	struct ib_dim_failure *failure = &to_wqp(qp)->failure;

	if (wc->status == IB_WC_WR_FLUSH_ERR ||
	    atomic_cmpxchg(&failure->stage, IB_DIM_FAILURE_NONE,
			   IB_DIM_FAILURE_CLAIMED) != IB_DIM_FAILURE_NONE)
		return false;
	failure->status = wc->status;
	failure->vendor_err = wc->vendor_err;
	failure->at = ktime_get_real_seconds();
	ib_dim_rings_read(&qp->rings, &failure->rings);
	atomic_set_release(&failure->stage, IB_DIM_FAILURE_SEEN);
	return true;
}

/* Return: NULL if the QP has had none. */
const struct ib_dim_failure *ib_dim_first_failure(struct ib_dim_qp *qp)
{
	const struct ib_dim_failure *failure = &to_wqp(qp)->failure;

	return atomic_read_acquire(&failure->stage) >= IB_DIM_FAILURE_SEEN ? failure : NULL;
}

/* Does nothing unless the QP has a failure that is not yet on record. */
void ib_dim_recorder_note_failure(struct ib_dim_qp *qp)
{
	struct ib_dim_failure *failure = &to_wqp(qp)->failure;

	if (atomic_read_acquire(&failure->stage) != IB_DIM_FAILURE_SEEN)
		return;
	atomic_set(&failure->stage, IB_DIM_FAILURE_RECORDED);
	record(&(struct ib_dim_event) { "error", failure->at, qp, &failure->rings });
}

/*
 * Find the first row whose id is at least *id, and update *id. Ids count up
 * from the first row ever recorded.
 */
const struct ib_dim_row *ib_dim_recorder_find(struct ib_dim_dev *dev, unsigned long *id)
{
	const struct ib_dim_recorder *recorder = &to_wdev(dev)->recorder;

	lockdep_assert_held(&dev->lock);

	if (recorder->nr_recorded > IB_DIM_RECORDER_ROWS)
		*id = max(*id, recorder->nr_recorded - IB_DIM_RECORDER_ROWS);
	if (*id >= recorder->nr_recorded)
		return NULL;
	return recorder->rows[*id % IB_DIM_RECORDER_ROWS];
}

void ib_dim_recorder_init(struct ib_dim_dev *dev,
			  struct ib_dim_row *(*report)(const struct ib_dim_event *event))
{
	to_wdev(dev)->recorder.report = report;
}

void ib_dim_recorder_free(struct ib_dim_dev *dev)
{
	int i;

	for (i = 0; i < IB_DIM_RECORDER_ROWS; i++)
		kfree(to_wdev(dev)->recorder.rows[i]);
}
