/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What runs for every post, poll, arm and event. At depth 1 it is all cost and
 * no gain, so it only counts: no lock, no clock, and no call unless a CQ is
 * held or a sample is due.
 */
#ifndef IB_DIM_DATAPATH_H
#define IB_DIM_DATAPATH_H

#include <linux/sched.h>

#include "cq.h"
#include "qp.h"

/* At depth 1, messages out and messages in take turns. */
static __always_inline void take_turn(struct ib_dim_qp *qp, struct ib_dim_cq *cq,
				      enum ib_dim_turn turn)
{
	if (unlikely(qp->last_turn == turn)) {
		cq->counters.out_of_turn++;
		ib_dim_cq_rouse(cq);
	}
	qp->last_turn = turn;
}

static __always_inline bool is_message(enum ib_wr_opcode opcode)
{
	return opcode == IB_WR_SEND || opcode == IB_WR_SEND_WITH_INV ||
	       opcode == IB_WR_SEND_WITH_IMM ||
	       opcode == IB_WR_RDMA_WRITE_WITH_IMM;
}

/* Return: the send ring's posted index after the chain. */
static __always_inline u32 ib_dim_qp_sending(struct ib_dim_qp *qp,
					     const struct ib_send_wr *wr)
{
	struct ib_dim_cq *cq = qp->recv_cq;
	u32 end;

	for (;; wr = wr->next) {
		end = ib_dim_send_ring_post(&qp->rings.send, wr);
		if (!wr->next)
			break;
	}

	/* Registrations and data go first; the message ends the chain. */
	if (likely(is_message(wr->opcode))) {
		cq->counters.sends++;
		take_turn(qp, cq, IB_DIM_TURN_SENT);
	}
	return end;
}

static __always_inline void ib_dim_qp_sent(struct ib_dim_qp *qp)
{
	struct ib_dim_cq *cq = qp->recv_cq;

	WRITE_ONCE(cq->submitters.cpu, raw_smp_processor_id());
	if (likely(current == READ_ONCE(cq->submitters.task)))
		cq->counters.submitter_sleeps = current->nvcsw;
	else
		cq->counters.submitter_sleeps =
			ib_dim_other_task_posted(&cq->submitters, cq->counters.sends);
	if (READ_ONCE(cq->hold.in_use))
		ib_dim_hold_saw_post(cq);
}

static __always_inline void count_success(struct ib_dim_cq *cq, struct ib_dim_qp *qp,
					  const struct ib_wc *wc)
{
	if (wc->opcode & IB_WC_RECV) {
		ib_dim_ring_reap(&qp->recv_ring->reaped, &qp->recv_ring->posted);
		cq->counters.recvs++;
		take_turn(qp, cq, IB_DIM_TURN_RECEIVED);
	} else {
		ib_dim_ring_reap(&qp->rings.send.reaped,
				 &qp->rings.send.signalled);
	}
}

/* Return: @polled. */
static __always_inline int ib_dim_cq_polled(struct ib_dim_cq *cq,
					    const struct ib_wc *wc, int polled)
{
	const struct ib_wc *end = wc + polled;
	struct ib_dim_qp *qp;

	cq->polls++;
	if (polled <= 0)
		return polled;

	cq->counters.completions += polled;
	do {
		/* wc->qp may point at a QP that is gone, so it serves only as a key. */
		qp = ib_dim_qp_find(wc->qp);
		if (unlikely(!qp))
			continue;
		WRITE_ONCE(qp->rings.completed_at, jiffies);
		if (likely(wc->status == IB_WC_SUCCESS))
			count_success(cq, qp, wc);
		else
			ib_dim_qp_completed_in_error(qp, wc);
	} while (++wc != end);
	return polled;
}

/* Whether a poll round can end in an arm, with nobody asked. */
static __always_inline bool ib_dim_cq_is_quiet(const struct ib_dim_cq *cq)
{
	return !READ_ONCE(cq->probed) && !ib_dim_cq_sample_is_due(cq);
}

/* Return: whether to poll now. A held CQ has a poll due anyway. */
static __always_inline bool ib_dim_cq_event(struct ib_dim_cq *cq)
{
	cq->counters.events++;
	return !READ_ONCE(cq->hold.active);
}

#endif /* IB_DIM_DATAPATH_H */
