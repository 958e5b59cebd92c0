// SPDX-License-Identifier: GPL-2.0
/*
 * A device's periodic check: poll the CQs that have gone silent, in case an
 * interrupt was lost, and name the QPs that are owed a completion and get none.
 */
#include "compat.h"
#include "moderate/moderate.h"
#include "moderate/probe.h"
#include "recorder.h"
#include "watchdog.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

/* A stall is noticed at most two ticks late. */
#define TICKS_PER_STALL 8
/* The adaptive-moderation switch has no notifier, so it is read at each tick. */
#define LONGEST_TICK_MSECS 250

static const char *const stall_reasons[] = {
	[IB_DIM_STALL_NO_RESPONSE] = "no-response",
	[IB_DIM_STALL_POLLER_STUCK] = "poller-stuck",
	[IB_DIM_STALL_RECV_STARVED] = "recv-starved",
	[IB_DIM_STALL_NOT_DRAINING] = "not-draining",
};

/* Return: NULL unless the QP is stalled, and has been since the last tick. */
const char *ib_dim_stall_reason(struct ib_dim_qp *qp)
{
	const struct ib_dim_watched_qp *wqp = to_wqp(qp);

	if (wqp->progress != ib_dim_rings_progress(&qp->rings))
		return NULL;
	return stall_reasons[wqp->stall];
}

static void probe(struct ib_dim_watched_cq *wcq)
{
	ib_dim_probe_start(&wcq->mcq, wcq->at_rest ? &wcq->seen : NULL);
	wcq->silent_since = jiffies;
}

static void check_cq(struct ib_dim_watched_cq *wcq, unsigned long limit)
{
	wcq->at_rest = ib_dim_is_attached(&wcq->mcq) &&
		       ib_dim_silent_since(&wcq->mcq, &wcq->seen);
	if (!wcq->at_rest) {
		wcq->seen = ib_dim_activity(&wcq->mcq);
		wcq->silent_since = jiffies;
	} else if (time_after_eq(jiffies, wcq->silent_since + limit)) {
		probe(wcq);
	}
}

static bool out_of_receives(const struct ib_dim_qp *qp)
{
	struct ib_dim_ring_state ring;

	ib_dim_recv_ring_read(qp->recv_ring, &ring);
	return ring.size > 0 && ring.outstanding == 0;
}

/* The peer's ring can be seen only if the connection loops back. */
static bool peer_out_of_receives(struct ib_dim_qp *qp,
				 const struct ib_qp_attr *attr)
{
	struct rdma_restrack_entry *res;
	struct ib_qp_attr peer_attr;
	struct ib_dim_qp *peer;

	res = rdma_restrack_get_byid(qp->dev->ibdev, RDMA_RESTRACK_QP,
				     attr->dest_qp_num);
	if (IS_ERR(res))
		return false;
	/* dev->lock keeps a recorded QP alive from here on. */
	peer = ib_dim_qp_find(container_of(res, struct ib_qp, res));
	rdma_restrack_put(res);

	return peer && out_of_receives(peer) &&
	       !ib_dim_qp_query(qp->dev, peer->ibqp, &peer_attr) &&
	       peer_attr.dest_qp_num == qp->ibqp->qp_num;
}

static enum ib_dim_stall diagnose(struct ib_dim_qp *qp)
{
	const struct ib_dim_moderated_cq *send_cq = to_mcq(qp->send_cq);
	struct ib_qp_attr attr;
	bool queried;

	/*
	 * Nobody has looked for the completion. That is a fault if we asked for
	 * a poll, and otherwise a consumer that reaps lazily, as SRP does.
	 */
	if (to_wqp(qp)->cq_polls == ib_dim_polls(send_cq))
		return ib_dim_is_attached(send_cq) ? IB_DIM_STALL_POLLER_STUCK :
						     IB_DIM_STALL_NONE;

	queried = !ib_dim_qp_query(qp->dev, qp->ibqp, &attr);
	if (READ_ONCE(qp->rings.polled.in_error) ||
	    (queried && attr.qp_state == IB_QPS_ERR))
		return IB_DIM_STALL_NOT_DRAINING;
	if (queried && peer_out_of_receives(qp, &attr))
		return IB_DIM_STALL_RECV_STARVED;
	/* A QP that has never received may simply have no use for receives. */
	if (out_of_receives(qp) && atomic_read(&qp->recv_ring->reaped))
		return IB_DIM_STALL_RECV_STARVED;
	return IB_DIM_STALL_NO_RESPONSE;
}

static void check_qp(struct ib_dim_qp *qp, unsigned long limit)
{
	struct ib_dim_watched_qp *wqp = to_wqp(qp);
	u32 progress = ib_dim_rings_progress(&qp->rings);
	enum ib_dim_stall stall;

	if (progress != wqp->progress || !ib_dim_rings_owed(&qp->rings)) {
		wqp->progress = progress;
		wqp->waiting_since = jiffies;
		wqp->probed = false;
		wqp->stall = IB_DIM_STALL_NONE;
		return;
	}
	if (time_before(jiffies, wqp->waiting_since + limit))
		return;

	/* First rule out a lost interrupt, and give the poller a tick to answer. */
	if (!wqp->probed) {
		wqp->probed = true;
		wqp->cq_polls = ib_dim_polls(to_mcq(qp->send_cq));
		probe(to_wcq(qp->send_cq));
		probe(to_wcq(qp->recv_cq));
		return;
	}

	/* Diagnosing costs firmware commands, so a lasting stall is done seldom. */
	stall = diagnose(qp);
	wqp->waiting_since = jiffies;
	wqp->probed = false;
	if (stall == wqp->stall || progress != ib_dim_rings_progress(&qp->rings))
		return;
	wqp->stall = stall;
	if (stall) {
		trace_ib_dim_stall(qp, stall_reasons[stall]);
		ib_dim_recorder_note_stall(qp);
	}
}

static void check_device(struct ib_dim_dev *dev)
{
	unsigned long limit = msecs_to_jiffies(ib_dim_dev_settings(dev)->stall_msecs);
	struct ib_dim_cq *cq;
	struct ib_dim_qp *qp;

	ib_dim_moderate_follow_switch(to_mdev(dev));
	list_for_each_entry(cq, &dev->cqs, dev_node) {
		check_cq(to_wcq(cq), limit);
		cond_resched();
	}
	list_for_each_entry(qp, &dev->qps, dev_node) {
		/* Either may drop the lock, to ask the adapter. */
		ib_dim_qp_pin(qp);
		ib_dim_recorder_note_failure(qp);
		check_qp(qp, limit);
		ib_dim_qp_unpin(qp);
		cond_resched();
	}
}

static void tick(struct work_struct *work)
{
	struct ib_dim_watched_dev *wdev = container_of(work, typeof(*wdev), watchdog.work);
	struct ib_dim_dev *dev = &wdev->mdev.dev;
	u32 msecs;

	mutex_lock(&dev->lock);
	if (!dev->leaving) {
		check_device(dev);
		msecs = min_t(u32, ib_dim_dev_settings(dev)->stall_msecs / TICKS_PER_STALL,
			      LONGEST_TICK_MSECS);
		queue_delayed_work(system_dfl_wq, &wdev->watchdog,
				   msecs_to_jiffies(msecs));
	}
	mutex_unlock(&dev->lock);
}

void ib_dim_watchdog_init_dev(struct ib_dim_watched_dev *wdev)
{
	INIT_DELAYED_WORK(&wdev->watchdog, tick);
}

void ib_dim_watchdog_init_cq(struct ib_dim_watched_cq *wcq)
{
	wcq->silent_since = jiffies;
}

void ib_dim_watchdog_init_qp(struct ib_dim_watched_qp *wqp)
{
	wqp->waiting_since = jiffies;
}

/* From any context. The first call starts the watchdog. */
void ib_dim_watchdog_run_soon(struct ib_dim_dev *dev)
{
	mod_delayed_work(system_dfl_wq, &to_wdev(dev)->watchdog, 0);
}

/* Once the device is leaving, and no wrapper is left to call the above. */
void ib_dim_watchdog_stop(struct ib_dim_dev *dev)
{
	cancel_delayed_work_sync(&to_wdev(dev)->watchdog);
}
