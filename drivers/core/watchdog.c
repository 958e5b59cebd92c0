// SPDX-License-Identifier: GPL-2.0
/*
 * A device's periodic check: poll the CQs that have gone silent, in case an
 * interrupt was lost, and name the QPs that are owed a completion and get none.
 */
#include "cq.h"
#include "snapshot.h"
#include "trace.h"
#include "watchdog.h"

/* A stall is noticed at most two ticks late. */
#define TICKS_PER_STALL 8
/* The adaptive-moderation switch has no notifier, so it is read at each tick. */
#define LONGEST_TICK_MSECS 250
/* Well beyond the longest moderation, even in a virtual machine. */
#define EVENT_OVERDUE_JIFFIES (HZ / 10)

static const char *const stall_reasons[] = {
	[IB_DIM_STALL_NO_RESPONSE] = "no-response",
	[IB_DIM_STALL_POLLER_STUCK] = "poller-stuck",
	[IB_DIM_STALL_RECV_STARVED] = "recv-starved",
	[IB_DIM_STALL_NOT_DRAINING] = "not-draining",
};

/* Return: NULL unless the QP is stalled, and has been since the last tick. */
const char *ib_dim_stall_reason(const struct ib_dim_qp *qp)
{
	if (qp->progress != ib_dim_rings_progress(&qp->rings))
		return NULL;
	return stall_reasons[qp->stall];
}

static unsigned long stall_jiffies(const struct ib_dim_dev *dev)
{
	return msecs_to_jiffies(dev->settings.stall_msecs);
}

/* Whether a probe has found completions that no event has announced. */
static bool found_unannounced(const struct ib_dim_cq *cq)
{
	lockdep_assert_held(&cq->lock);

	return READ_ONCE(cq->probed) &&
	       READ_ONCE(cq->counters.events) == cq->events_seen &&
	       READ_ONCE(cq->counters.completions) != cq->completions_seen;
}

static void end_probe(struct ib_dim_cq *cq)
{
	unsigned long flags;
	bool recovered;

	spin_lock_irqsave(&cq->lock, flags);
	recovered = found_unannounced(cq);
	cq->recoveries += recovered;
	WRITE_ONCE(cq->probed, false);
	spin_unlock_irqrestore(&cq->lock, flags);

	if (recovered)
		ibdev_warn_ratelimited(cq->dev->ibdev,
				       "ib_dim: cqn %u: recovered completions whose event was lost\n",
				       cq->ibcq->res.id);
}

/*
 * A probe may merely have overtaken the event for what it found. So the CQ is
 * served by timer, and not armed again, until that event comes or is overdue.
 *
 * Return: true if the CQ is held.
 */
bool ib_dim_watchdog_poll_ended(struct ib_dim_cq *cq)
{
	unsigned long flags;
	bool wait;

	spin_lock_irqsave(&cq->lock, flags);
	wait = cq->attached && found_unannounced(cq) &&
	       time_before(jiffies, cq->probed_at + EVENT_OVERDUE_JIFFIES);
	if (wait && !cq->hold.active)
		ib_dim_hold_begin(cq, ktime_get_ns(),
				  cq->settings.max_usecs * NSEC_PER_USEC);
	spin_unlock_irqrestore(&cq->lock, flags);

	if (!wait)
		end_probe(cq);
	return wait;
}

/* Before a CQ is detached: the verdict on a probe takes until its event is overdue. */
void ib_dim_watchdog_finish_probe(struct ib_dim_cq *cq)
{
	while (READ_ONCE(cq->probed) &&
	       time_before(jiffies, cq->probed_at + EVENT_OVERDUE_JIFFIES))
		schedule_timeout_uninterruptible(1);
	end_probe(cq);
}

static bool unchanged_since_check(const struct ib_dim_cq *cq)
{
	return READ_ONCE(cq->counters.completions) == cq->completions_seen &&
	       READ_ONCE(cq->counters.events) == cq->events_seen;
}

/* Only a CQ that has been at rest for a tick is surely waiting for an event. */
static void probe(struct ib_dim_cq *cq)
{
	if (!cq->attached)
		return;

	local_bh_disable();
	spin_lock_irq(&cq->lock);
	if (!cq->hold.active && !ib_dim_cq_poller_busy(cq->ibcq)) {
		if (cq->at_rest && unchanged_since_check(cq)) {
			cq->probed_at = jiffies;
			WRITE_ONCE(cq->probed, true);
		}
		cq->schedule_poller(cq->ibcq, cq->ibcq->cq_context);
	}
	spin_unlock_irq(&cq->lock);
	local_bh_enable();
	cq->silent_since = jiffies;
}

static void check_cq(struct ib_dim_cq *cq, unsigned long limit)
{
	/* Its poller is comparing with the notes. */
	if (READ_ONCE(cq->probed))
		return;

	cq->at_rest = unchanged_since_check(cq);
	if (!cq->at_rest) {
		cq->completions_seen = READ_ONCE(cq->counters.completions);
		cq->events_seen = READ_ONCE(cq->counters.events);
		cq->silent_since = jiffies;
	} else if (time_after_eq(jiffies, cq->silent_since + limit)) {
		probe(cq);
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
	       !ib_dim_query_qp(peer->ibqp, &peer_attr) &&
	       peer_attr.dest_qp_num == qp->ibqp->qp_num;
}

static enum ib_dim_stall diagnose(struct ib_dim_qp *qp)
{
	struct ib_qp_attr attr;
	bool queried;

	/*
	 * Nobody has looked for the completion. That is a fault if we asked for
	 * a poll, and otherwise a consumer that reaps lazily, as SRP does.
	 */
	if (qp->cq_polls == READ_ONCE(qp->send_cq->polls))
		return qp->send_cq->attached ? IB_DIM_STALL_POLLER_STUCK :
					       IB_DIM_STALL_NONE;

	queried = !ib_dim_query_qp(qp->ibqp, &attr);
	if (READ_ONCE(qp->rings.in_error) ||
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
	u32 progress = ib_dim_rings_progress(&qp->rings);
	enum ib_dim_stall stall;

	if (progress != qp->progress || !ib_dim_rings_owed(&qp->rings)) {
		qp->progress = progress;
		qp->waiting_since = jiffies;
		qp->probed = false;
		qp->stall = IB_DIM_STALL_NONE;
		return;
	}
	if (time_before(jiffies, qp->waiting_since + limit))
		return;

	/* First rule out a lost interrupt, and give the poller a tick to answer. */
	if (!qp->probed) {
		qp->probed = true;
		qp->cq_polls = READ_ONCE(qp->send_cq->polls);
		probe(qp->send_cq);
		probe(qp->recv_cq);
		return;
	}

	/* Diagnosing costs firmware commands, so a lasting stall is done seldom. */
	stall = diagnose(qp);
	qp->waiting_since = jiffies;
	qp->probed = false;
	if (stall == qp->stall || progress != ib_dim_rings_progress(&qp->rings))
		return;
	qp->stall = stall;
	if (stall) {
		trace_ib_dim_stall(qp, stall_reasons[stall]);
		ib_dim_recorder_note_stall(qp);
	}
}

static void check_device(struct ib_dim_dev *dev)
{
	static const struct ib_dim_settings no_change;
	unsigned long limit = stall_jiffies(dev);
	struct ib_dim_qp *qp, *next;
	struct ib_dim_cq *cq;

	if (dev->switched_on != dev->ibdev->use_cq_dim)
		ib_dim_dev_configure(dev, &no_change);
	if (READ_ONCE(dev->missed_a_qp)) {
		WRITE_ONCE(dev->missed_a_qp, false);
		ib_dim_qp_adopt_all(dev);
	}

	list_for_each_entry(cq, &dev->cqs, dev_node) {
		check_cq(cq, limit);
		cond_resched();
	}
	list_for_each_entry_safe(qp, next, &dev->qps, dev_node) {
		if (ib_dim_qp_forget_if_destroyed(qp))
			continue;
		ib_dim_recorder_note_failure(qp);
		check_qp(qp, limit);
		cond_resched();
	}
}

static void tick(struct work_struct *work)
{
	struct ib_dim_dev *dev = container_of(work, struct ib_dim_dev,
					      watchdog.work);
	u32 msecs;

	mutex_lock(&dev->lock);
	if (!dev->leaving) {
		check_device(dev);
		msecs = min_t(u32, dev->settings.stall_msecs / TICKS_PER_STALL,
			      LONGEST_TICK_MSECS);
		queue_delayed_work(system_unbound_wq, &dev->watchdog,
				   msecs_to_jiffies(msecs));
	}
	mutex_unlock(&dev->lock);
}

void ib_dim_watchdog_init(struct ib_dim_dev *dev)
{
	INIT_DELAYED_WORK(&dev->watchdog, tick);
}

void ib_dim_watchdog_run_soon(struct ib_dim_dev *dev)
{
	mod_delayed_work(system_unbound_wq, &dev->watchdog, 0);
}
