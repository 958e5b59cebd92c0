/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Listening: arming a CQ only for marked messages, those with the solicited bit,
 * and for errors. The other completions wait for the next of those, or for the
 * backstop, which keeps max_usecs.
 *
 * That is harmless only if the peer marks what it is waiting for, and a
 * completion does not say whether it was marked. But when a listening CQ raises
 * an event, its last message was. So a QP earns trust by being last in such a
 * round, and spends some in every round that it is in. When one has none, the CQ
 * stops listening, for longer each time.
 */
#ifndef IB_DIM_MODERATE_LISTEN_H
#define IB_DIM_MODERATE_LISTEN_H

#include "hold.h"

#define IB_DIM_TRUST_EARNED 5
#define IB_DIM_MOST_TRUST 16
/* Some adapters raise an event for anything, however they are armed. */
#define IB_DIM_MOST_NEEDLESS_EVENTS 8
/* Such sends seldom come alone, and each would end the listening with a poll. */
#define IB_DIM_AWAITED_JIFFIES 2

void ib_dim_listen_init(struct ib_dim_moderated_cq *mcq);
void ib_dim_listen_send_is_awaited(struct ib_dim_moderated_cq *mcq);
void ib_dim_listen_doubt(struct ib_dim_listen *listen);
void ib_dim_listen_extend_timer(struct ib_dim_moderated_cq *mcq, u64 now_ns);
void ib_dim_listen_move_timer(struct ib_dim_moderated_cq *mcq);
void ib_dim_listen_long_poll(struct ib_dim_moderated_cq *mcq);

static __always_inline bool ib_dim_listen_is_safe(const struct ib_dim_moderated_cq *mcq)
{
	unsigned long now = jiffies;

	return now - mcq->listen.doubted_at >= mcq->listen.doubt_jiffies &&
	       now - READ_ONCE(mcq->submitter.awaited_at) >= IB_DIM_AWAITED_JIFFIES;
}

static __always_inline u32 ib_dim_max_hold_ns(const struct ib_dim_moderated_cq *mcq)
{
	return READ_ONCE(mcq->settings.max_usecs) * NSEC_PER_USEC;
}

/* Whether the backstop will keep max_usecs, and has at least 1/@share of that to run. */
static __always_inline bool ib_dim_listen_timer_suits(struct ib_dim_moderated_cq *mcq, u64 now_ns,
						      u32 share)
{
	u64 left_ns = ib_dim_hold_backstop_ns(mcq) - now_ns;
	u32 limit_ns = ib_dim_max_hold_ns(mcq);

	return left_ns >= limit_ns / share && left_ns <= limit_ns;
}

static __always_inline void ib_dim_listen_begin(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_listen *listen = &mcq->listen;
	u64 now_ns = ktime_get_ns();

	/* Moving the timer costs a third of an interrupt. */
	if (!ib_dim_listen_timer_suits(mcq, now_ns, 2))
		ib_dim_listen_extend_timer(mcq, now_ns);
	listen->events = READ_ONCE(mcq->interrupt.events);
	listen->recvs = mcq->poller.recvs;
	listen->arms++;
	mcq->poller.round++;
	mcq->poller.suspects = 0;
	WRITE_ONCE(listen->active, true);
}

/* A QP's first message in a round of listening. */
static __always_inline void ib_dim_listen_heard(struct ib_dim_poller_line *poller,
						struct ib_dim_received_flow *received)
{
	received->round = poller->round;
	/* A keep-alive could never earn trust beside a busy QP, and nobody times it. */
	if (unlikely(!ib_dim_is_recent(received->received_at)))
		return;
	if (likely(received->trust > 1)) {
		received->trust--;
	} else {
		received->trust = 0;
		poller->suspects++;
	}
}

static __always_inline void ib_dim_listen_reward(struct ib_dim_poller_line *poller)
{
	struct ib_dim_moderated_qp *mqp = to_mqp(ib_dim_qp_find(poller->last_speaker));

	if (unlikely(!mqp))
		return;
	if (unlikely(poller->suspects) && !mqp->received.trust)
		poller->suspects--;
	mqp->received.trust = min(mqp->received.trust + IB_DIM_TRUST_EARNED, IB_DIM_MOST_TRUST);
}

/* Judge the round that has ended. Return: false if the CQ has fallen silent. */
static __always_inline bool ib_dim_listen_end(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_poller_line *poller = &mcq->poller;
	struct ib_dim_listen *listen = &mcq->listen;
	bool had_event, had_message;

	if (!READ_ONCE(listen->active))
		return true;
	WRITE_ONCE(listen->active, false);
	had_event = (u32)READ_ONCE(mcq->interrupt.events) != listen->events;
	had_message = poller->recvs != listen->recvs;

	if (likely(had_event && had_message)) {
		ib_dim_listen_reward(poller);
		listen->needless_events -= !!listen->needless_events;
	} else if (had_event) {
		listen->needless_events += 2;
	}
	if (unlikely(poller->suspects || listen->needless_events > IB_DIM_MOST_NEEDLESS_EVENTS))
		ib_dim_listen_doubt(listen);
	return had_event || had_message;
}

#endif /* IB_DIM_MODERATE_LISTEN_H */
