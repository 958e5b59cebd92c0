// SPDX-License-Identifier: GPL-2.0
/*
 * What the messages of a CQ's QPs tell the adaptive policy: which end this is, how
 * long a request takes, and whether anyone would suffer from a hold. All of it is
 * hints, kept with no lock, and none of it runs for every post.
 */
#include <linux/ioprio.h>
#include <linux/sched.h>

#include "flow.h"
#include "hold.h"

/* A process that posts no more than this in its turn is waiting for each answer. */
#define WAITERS_TURN_POSTS 2

/* A pool CQ may serve another consumer each time that it is attached. */
void ib_dim_flow_init_cq(struct ib_dim_moderated_cq *mcq)
{
	unsigned long long_ago = jiffies - IB_DIM_RECENT_JIFFIES;

	mcq->submitter.task = NULL;
	mcq->submitter.asks = false;
	mcq->submitter.claim_ends_at = long_ago;
	mcq->submitter.waiter_at = long_ago;
	mcq->submitter.urgent_at = long_ago;
	mcq->submitter.awaited_at = long_ago;
	mcq->poller.stranger_at = long_ago;
}

/* What is being held, or listened past, was decided without this news. */
static void decide_anew(struct ib_dim_moderated_cq *mcq)
{
	WRITE_ONCE(mcq->hold.mark_every, 0);
	ib_dim_sample_at(mcq, 0);
	ib_dim_hold_end_early(mcq);
}

static void note(struct ib_dim_moderated_cq *mcq, unsigned long *at)
{
	bool is_news = !ib_dim_is_recent(READ_ONCE(*at));

	WRITE_ONCE(*at, jiffies);
	if (is_news)
		decide_anew(mcq);
}

static void check_priority(struct ib_dim_moderated_cq *mcq)
{
	if (in_task() && IOPRIO_PRIO_CLASS(get_current_ioprio()) == IOPRIO_CLASS_RT)
		note(mcq, &mcq->submitter.urgent_at);
}

/* The most demanding QP sets the CQ's round trip, for as long as its request may be out. */
static void claim_round_trip(struct ib_dim_moderated_cq *mcq, u32 round_trip_ns)
{
	struct ib_dim_submitter_line *submitter = &mcq->submitter;
	u32 before_ns = READ_ONCE(submitter->round_trip_ns);

	if (round_trip_ns > before_ns && time_before(jiffies, READ_ONCE(submitter->claim_ends_at)))
		return;
	WRITE_ONCE(submitter->round_trip_ns, round_trip_ns);
	WRITE_ONCE(submitter->claim_ends_at, jiffies + 2 + 2 * nsecs_to_jiffies(round_trip_ns));
	/* A hold with no count is one that the budget has paid for. */
	if (round_trip_ns < before_ns / 2 && READ_ONCE(mcq->hold.active) &&
	    !READ_ONCE(mcq->decision.count))
		decide_anew(mcq);
}

/* Before the message is counted. It is timed, unless an earlier one still is. */
void ib_dim_flow_first_post_of_jiffy(struct ib_dim_moderated_qp *mqp)
{
	struct ib_dim_moderated_cq *mcq = to_mcq(mqp->qp.recv_cq);
	struct ib_dim_sent_flow *sent = &mqp->sent;

	/* Some requests are never answered. To count too few is safe. */
	if (!ib_dim_is_recent(sent->posted_at)) {
		WRITE_ONCE(mqp->received.answers, sent->messages);
		WRITE_ONCE(mqp->received.timed_since_ns, 0);
	}
	sent->posted_at = jiffies;
	if (!mcq->submitter.asks)
		return;

	if (!READ_ONCE(mqp->received.timed_since_ns)) {
		WRITE_ONCE(mqp->received.timed_answer, sent->messages + 1);
		WRITE_ONCE(mqp->received.timed_since_ns, ktime_get_ns());
	}
	claim_round_trip(mcq, READ_ONCE(mqp->received.round_trip_ns));
	check_priority(mcq);
}

/*
 * As many answers have come as there were requests up to the timed one. In any
 * order, that takes a mean round trip.
 */
void ib_dim_flow_timed_answer(struct ib_dim_moderated_qp *mqp)
{
	struct ib_dim_received_flow *received = &mqp->received;
	u64 since_ns = READ_ONCE(received->timed_since_ns);

	if (!since_ns)
		return;
	WRITE_ONCE(received->round_trip_ns, min_t(u64, ktime_get_ns() - since_ns, U32_MAX));
	WRITE_ONCE(received->timed_since_ns, 0);
}

/* Only a requester posts from a process, rather than from an interrupt or a kernel thread. */
void ib_dim_flow_other_task_posts(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_submitter_line *submitter = &mcq->submitter;

	submitter->asks = true;
	check_priority(mcq);
	/* An io_uring worker posts the odd request for a deep queue, and is no waiter. */
	if (current->worker_private)
		return;

	if (submitter->task && submitter->sends - submitter->turn_began <= WAITERS_TURN_POSTS)
		note(mcq, &submitter->waiter_at);
	submitter->task = current;
	submitter->turn_began = submitter->sends;
}

void ib_dim_flow_describe(const struct ib_dim_moderated_cq *mcq, struct ib_dim_sample *sample)
{
	const struct ib_dim_submitter_line *submitter = &mcq->submitter;

	sample->completions = mcq->poller.completions;
	sample->recvs = mcq->poller.recvs;
	sample->sends = READ_ONCE(submitter->sends);
	sample->asks = READ_ONCE(submitter->asks);
	sample->round_trip_ns = READ_ONCE(submitter->round_trip_ns);
	sample->urgent = ib_dim_is_recent(READ_ONCE(submitter->urgent_at));
	/* Where processes post, their turns tell more than their QPs do. */
	sample->has_waiter = ib_dim_is_recent(READ_ONCE(submitter->task) ?
					      READ_ONCE(submitter->waiter_at) :
					      READ_ONCE(mcq->poller.stranger_at));
}
