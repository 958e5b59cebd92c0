// SPDX-License-Identifier: GPL-2.0
/* What the data path may do to a QP: let go of it, and change its state. */
#include "hcasim.h"

void hcasim_qp_put(struct hcasim_qp *qp)
{
	if (refcount_dec_and_test(&qp->refs))
		complete(&qp->released);
}

static void write_state(struct hcasim_qp *qp, enum ib_qp_state state)
{
	lockdep_assert_held(&qp->sq.lock);
	spin_lock(&qp->rq->lock);
	qp->state = state;
	spin_unlock(&qp->rq->lock);
}

/* Only RESET leads out of ERR, even if the data path got there just now. */
void hcasim_qp_set_state(struct hcasim_qp *qp, enum ib_qp_state state)
{
	spin_lock_irq(&qp->sq.lock);
	if (qp->state != IB_QPS_ERR || state == IB_QPS_RESET)
		write_state(qp, state);
	spin_unlock_irq(&qp->sq.lock);
}

/* One of the QP's own requests has failed, as its CQE will say. */
void hcasim_qp_fail(struct hcasim_qp *qp)
{
	/* An unreliable QP only stops sending, until its owner moves it back. */
	if (qp->ibqp.qp_type != IB_QPT_RC) {
		write_state(qp, IB_QPS_SQE);
		return;
	}
	write_state(qp, IB_QPS_ERR);
	WRITE_ONCE(qp->failed, true);
	queue_work(hcasim_workqueue, &qp->failure_work);
}

/* The QP could not do what its peer asked. */
void hcasim_qp_fail_remotely(struct hcasim_qp *qp, enum ib_event_type event)
{
	lockdep_assert_held(&qp->rq->lock);
	WRITE_ONCE(qp->failed, true);
	qp->report_failure = true;
	qp->failure_event = event;
	queue_work(hcasim_workqueue, &qp->failure_work);
}
