/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Moderation's part in every post, poll, arm and event. It only counts: no lock,
 * no clock, and no call unless something is new or due.
 */
#ifndef IB_DIM_MODERATE_DATAPATH_H
#define IB_DIM_MODERATE_DATAPATH_H

#include <linux/sched.h>

#include "flow.h"
#include "hold.h"
#include "listen.h"

/* A QP that others have passed by so often has a light load among deep ones. */
#define IB_DIM_STRANGER_MESSAGES 32

static __always_inline bool ib_dim_is_message(enum ib_wr_opcode opcode)
{
	return opcode == IB_WR_SEND || opcode == IB_WR_SEND_WITH_INV ||
	       opcode == IB_WR_SEND_WITH_IMM ||
	       opcode == IB_WR_RDMA_WRITE_WITH_IMM;
}

static __always_inline bool ib_dim_moderate_asks(const struct ib_dim_moderated_cq *mcq)
{
	return READ_ONCE(mcq->submitter.asks);
}

/* Return: whether to mark it. */
static __always_inline bool count_message(struct ib_dim_moderated_cq *mcq,
					  struct ib_dim_moderated_qp *mqp)
{
	struct ib_dim_submitter_line *submitter = &mcq->submitter;

	if (!(current->flags & PF_KTHREAD) && unlikely(current != submitter->task) && in_task())
		ib_dim_flow_other_task_posts(mcq);
	if (unlikely(jiffies - mqp->sent.posted_at))
		ib_dim_flow_first_post_of_jiffy(mqp);
	mqp->sent.messages++;
	submitter->sends++;

	if (++submitter->unmarked < READ_ONCE(mcq->hold.mark_every) &&
	    READ_ONCE(mcq->hold.posts_left) != 1)
		return false;
	submitter->unmarked = 0;
	return true;
}

/*
 * For each request of a chain, before the driver has it.
 *
 * Return: whether it is a message to be marked.
 */
static __always_inline bool ib_dim_moderate_sending(struct ib_dim_moderated_qp *mqp,
						    const struct ib_send_wr *wr)
{
	struct ib_dim_moderated_cq *mcq = to_mcq(mqp->qp.recv_cq);

	if (!READ_ONCE(mcq->adaptive)) {
		mcq->submitter.sends += ib_dim_is_message(wr->opcode);
		return false;
	}
	if (likely(ib_dim_is_message(wr->opcode)))
		return count_message(mcq, mqp);
	if (unlikely(ib_dim_is_signalled(&mqp->qp.rings.send, wr)))
		ib_dim_listen_send_is_awaited(to_mcq(mqp->qp.send_cq));
	/* Memory is registered for the peer to use, as a rule. */
	else if (wr->opcode == IB_WR_REG_MR)
		mcq->submitter.asks = true;
	return false;
}

/* The driver has taken the whole chain. */
static __always_inline void ib_dim_moderate_sent(struct ib_dim_moderated_qp *mqp)
{
	struct ib_dim_moderated_cq *mcq = to_mcq(mqp->qp.recv_cq);
	u32 posts_left = READ_ONCE(mcq->hold.posts_left);

	if (posts_left > 1)
		WRITE_ONCE(mcq->hold.posts_left, posts_left - 1);
	else if (posts_left)
		ib_dim_hold_filled(mcq);
	else if (unlikely(READ_ONCE(mcq->listen.timer_wanted_ns)))
		ib_dim_listen_move_timer(mcq);
}

/* Return: whether the poll found anything. */
static __always_inline bool ib_dim_moderate_polled(struct ib_dim_moderated_cq *mcq, int polled)
{
	mcq->poller.polls++;
	if (polled <= 0)
		return false;
	mcq->poller.completions += polled;
	return true;
}

static __always_inline void count_answer(struct ib_dim_moderated_cq *mcq,
					 struct ib_dim_moderated_qp *mqp)
{
	struct ib_dim_received_flow *received = &mqp->received;
	u32 asked = READ_ONCE(mqp->sent.messages);

	if (received->answers == asked)
		return;
	if (unlikely(++received->answers == received->timed_answer))
		ib_dim_flow_timed_answer(mqp);
	/* An acknowledgment has come after the answer, and the consumer needs both. */
	if (received->answers == asked && unlikely(ib_dim_rings_send_is_owed(&mqp->qp.rings)))
		ib_dim_listen_send_is_awaited(to_mcq(mqp->qp.send_cq));
}

static __always_inline void ib_dim_moderate_received(struct ib_dim_moderated_cq *mcq,
						     struct ib_dim_moderated_qp *mqp)
{
	struct ib_dim_received_flow *received = &mqp->received;
	struct ib_dim_poller_line *poller = &mcq->poller;

	poller->recvs++;
	if (!READ_ONCE(mcq->adaptive))
		return;
	if (ib_dim_moderate_asks(mcq))
		count_answer(mcq, mqp);
	if (received->round != poller->round && READ_ONCE(mcq->listen.active))
		ib_dim_listen_heard(poller, received);
	if (unlikely(poller->recvs - received->cq_recvs > IB_DIM_STRANGER_MESSAGES) &&
	    ib_dim_is_recent(received->received_at))
		WRITE_ONCE(poller->stranger_at, jiffies);
	received->cq_recvs = poller->recvs;
	received->received_at = jiffies;
	poller->last_speaker = mqp->qp.ibqp;
}

static __always_inline bool ib_dim_moderate_was_listening(const struct ib_dim_moderated_cq *mcq)
{
	return READ_ONCE(mcq->listen.active);
}

/* Return: whether to poll now. A held CQ has a poll due anyway. */
static __always_inline bool ib_dim_moderate_event(struct ib_dim_moderated_cq *mcq)
{
	mcq->interrupt.events++;
	return !READ_ONCE(mcq->hold.active);
}

#endif /* IB_DIM_MODERATE_DATAPATH_H */
