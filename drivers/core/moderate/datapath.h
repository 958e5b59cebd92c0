/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Moderation's part in every post, poll, arm and event. At depth 1 it is all
 * cost and no gain, so it only counts: no lock, no clock, and no call unless a
 * CQ is held or a sample is due.
 */
#ifndef IB_DIM_MODERATE_DATAPATH_H
#define IB_DIM_MODERATE_DATAPATH_H

#include <linux/sched.h>

#include "hold.h"

/* At depth 1, messages out and messages in take turns. */
static __always_inline void take_turn(struct ib_dim_moderated_qp *mqp,
				      struct ib_dim_moderated_cq *mcq,
				      enum ib_dim_turn turn, u32 *out_of_turn)
{
	if (unlikely(mqp->flow.last_turn == turn)) {
		++*out_of_turn;
		ib_dim_sample_soon(mcq);
	}
	mqp->flow.last_turn = turn;
}

static __always_inline bool is_message(enum ib_wr_opcode opcode)
{
	return opcode == IB_WR_SEND || opcode == IB_WR_SEND_WITH_INV ||
	       opcode == IB_WR_SEND_WITH_IMM ||
	       opcode == IB_WR_RDMA_WRITE_WITH_IMM;
}

/* For each request of a chain, before the driver has it. */
static __always_inline void ib_dim_moderate_sending(struct ib_dim_moderated_qp *mqp,
						    const struct ib_send_wr *wr)
{
	struct ib_dim_moderated_cq *mcq = to_mcq(mqp->qp.recv_cq);

	if (likely(is_message(wr->opcode))) {
		mcq->submitter.sends++;
		take_turn(mqp, mcq, IB_DIM_TURN_SENT, &mcq->submitter.out_of_turn);
	}
}

/* The driver has taken the whole chain. */
static __always_inline void ib_dim_moderate_sent(struct ib_dim_moderated_qp *mqp)
{
	struct ib_dim_moderated_cq *mcq = to_mcq(mqp->qp.recv_cq);
	struct ib_dim_submitter_line *submitter = &mcq->submitter;

	WRITE_ONCE(submitter->tasks.cpu, raw_smp_processor_id());
	if (likely(current == READ_ONCE(submitter->tasks.task)))
		submitter->sleeps = current->nvcsw;
	else
		submitter->sleeps = ib_dim_other_task_posted(&submitter->tasks,
							     submitter->sends);
	if (READ_ONCE(mcq->hold.in_use))
		ib_dim_hold_saw_post(mcq);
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

static __always_inline void ib_dim_moderate_received(struct ib_dim_moderated_cq *mcq,
						     struct ib_dim_moderated_qp *mqp)
{
	mcq->poller.recvs++;
	take_turn(mqp, mcq, IB_DIM_TURN_RECEIVED, &mcq->poller.out_of_turn);
}

/* Whether a poll round can end in an arm, with nobody asked. */
static __always_inline bool ib_dim_moderate_is_quiet(const struct ib_dim_moderated_cq *mcq)
{
	return !READ_ONCE(mcq->probe.stage) && !ib_dim_sample_is_due(mcq);
}

/* Return: whether to poll now. A held CQ has a poll due anyway. */
static __always_inline bool ib_dim_moderate_event(struct ib_dim_moderated_cq *mcq)
{
	mcq->interrupt.events++;
	return !READ_ONCE(mcq->hold.active);
}

#endif /* IB_DIM_MODERATE_DATAPATH_H */
