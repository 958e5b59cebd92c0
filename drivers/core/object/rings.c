// SPDX-License-Identifier: GPL-2.0
/* The slow half of ring accounting: set-up, errors, and readings. */
#include <linux/log2.h>
#include <linux/slab.h>

#include "rings.h"

/* @attr is NULL for a QP older than ib_dim. The caller must kvfree() the log. */
int ib_dim_rings_init(struct ib_dim_rings *rings,
		      const struct ib_qp_init_attr *attr)
{
	struct ib_dim_send_ring *send = &rings->send;

	if (attr) {
		send->size = attr->cap.max_send_wr;
		send->exact = true;
		if (attr->sq_sig_type == IB_SIGNAL_ALL_WR)
			send->always_signalled = IB_SEND_SIGNALED;
		rings->polled.recv.size = attr->cap.max_recv_wr;
		rings->polled.recv.exact = true;
	}

	/* One entry more than the ring, for the last send that completed. */
	send->log_mask = roundup_pow_of_two(send->size + 1) - 1;
	send->log = kvcalloc(send->log_mask + 1, sizeof(*send->log),
			     GFP_KERNEL | __GFP_NOWARN);
	return send->log ? 0 : -ENOMEM;
}

/* Requests or completions go by a way that the wrappers do not see. */
void ib_dim_rings_divert(struct ib_dim_rings *rings)
{
	rings->send.diverted = true;
	rings->send.exact = false;
	rings->polled.recv.exact = false;
}

/* The RESET state empties both rings. */
static void reset(struct ib_dim_rings *rings)
{
	bool exact = rings->send.size && !rings->send.diverted;

	atomic_set(&rings->send.posted, 0);
	atomic_set(&rings->send.signalled, 0);
	atomic_set(&rings->polled.sends_reaped, 0);
	atomic_set(&rings->polled.recv.posted, 0);
	atomic_set(&rings->polled.recv.reaped, 0);
	atomic_set(&rings->polled.errors, 0);
	memset(rings->send.log, 0,
	       (rings->send.log_mask + 1) * sizeof(*rings->send.log));
	WRITE_ONCE(rings->polled.in_error, false);
	WRITE_ONCE(rings->send.exact, exact);
	WRITE_ONCE(rings->polled.recv.exact, exact);
}

static void enter_error(struct ib_dim_rings *rings)
{
	WRITE_ONCE(rings->polled.in_error, true);
}

void ib_dim_rings_count_error(struct ib_dim_rings *rings)
{
	if (!rings->polled.survives_errors)
		enter_error(rings);
	WRITE_ONCE(rings->send.exact, false);
	WRITE_ONCE(rings->polled.recv.exact, false);
	atomic_inc(&rings->polled.errors);
}

/*
 * The QP is ready to send. If it has come from SQE, the failed completions did
 * not say which sends they ended, so assume that nothing is owed.
 */
static void recover(struct ib_dim_rings *rings)
{
	if (!atomic_read(&rings->polled.errors) || READ_ONCE(rings->polled.in_error))
		return;
	atomic_set(&rings->polled.sends_reaped, atomic_read(&rings->send.signalled));
	atomic_set(&rings->polled.errors, 0);
}

/* The QP's owner has moved it to @state. */
void ib_dim_rings_follow_state(struct ib_dim_rings *rings, enum ib_qp_state state)
{
	if (state == IB_QPS_RESET)
		reset(rings);
	else if (state == IB_QPS_RTS)
		recover(rings);
	else if (state == IB_QPS_ERR)
		enter_error(rings);
}

/*
 * Take back the tail of a chain that ended at index @end. If the driver did
 * not say where it stopped, assume that nothing is owed rather than too much.
 */
void ib_dim_rings_unpost_sends(struct ib_dim_rings *rings, u32 end,
			       const struct ib_send_wr *refused)
{
	struct ib_dim_send_ring *send = &rings->send;
	u32 count = 0;

	if (!refused)
		atomic_set(&rings->polled.sends_reaped, atomic_read(&send->signalled));
	for (; refused; refused = refused->next, count++)
		if ((refused->send_flags | send->always_signalled) &
		    IB_SEND_SIGNALED)
			atomic_dec(&send->signalled);

	/* If another sender has logged after us, the log has a hole. */
	if (!count || atomic_cmpxchg(&send->posted, end, end - count) != end)
		WRITE_ONCE(send->exact, false);
}

void ib_dim_recv_ring_unpost(struct ib_dim_recv_ring *ring,
			     const struct ib_recv_wr *refused)
{
	if (!refused) {
		atomic_set(&ring->reaped, atomic_read(&ring->posted));
		ib_dim_recv_ring_lose_count(ring);
	}
	for (; refused; refused = refused->next)
		atomic_dec(&ring->posted);
}

static s32 behind(const atomic_t *reaped, const atomic_t *posted)
{
	u32 done = atomic_read_acquire(reaped);

	return max_t(s32, atomic_read(posted) - done, 0);
}

/*
 * Whether a completion is certainly due: for a signalled send at any time, and
 * in the error state for a receive too.
 */
bool ib_dim_rings_owed(const struct ib_dim_rings *rings)
{
	s32 owed = behind(&rings->polled.sends_reaped, &rings->send.signalled);

	if (READ_ONCE(rings->polled.in_error))
		owed += behind(&rings->polled.recv.reaped, &rings->polled.recv.posted);
	return owed > atomic_read(&rings->polled.errors) && !rings->send.diverted;
}

/* Changes whenever some of what is owed arrives. */
u32 ib_dim_rings_progress(const struct ib_dim_rings *rings)
{
	return atomic_read(&rings->polled.sends_reaped) + atomic_read(&rings->polled.errors);
}

static const struct ib_dim_ring_state unknown_ring = {
	IB_DIM_UNKNOWN, IB_DIM_UNKNOWN, IB_DIM_UNKNOWN, IB_DIM_UNKNOWN
};

static void fill(struct ib_dim_ring_state *state, u32 posted, u32 outstanding)
{
	state->posted = posted;
	state->completed = (u32)(posted - outstanding);
	state->outstanding = outstanding;
}

/* @ring may be NULL, of which nothing is known. */
void ib_dim_recv_ring_read(const struct ib_dim_recv_ring *ring,
			   struct ib_dim_ring_state *state)
{
	u32 reaped, posted;

	*state = unknown_ring;
	if (!ring)
		return;
	if (ring->size)
		state->size = ring->size;
	if (!READ_ONCE(ring->exact))
		return;

	reaped = atomic_read_acquire(&ring->reaped);
	posted = atomic_read(&ring->posted);
	fill(state, posted, posted - reaped);
}

/*
 * An unsignalled send is retired by the next signalled one's completion. So
 * walk back over the signalled sends that are owed, and on to the one before.
 */
static void read_sends(const struct ib_dim_rings *rings,
		       struct ib_dim_rings_state *state)
{
	const struct ib_dim_send_ring *ring = &rings->send;
	const struct ib_dim_logged_send *send, *oldest = NULL;
	u32 owed = behind(&rings->polled.sends_reaped, &ring->signalled);
	u32 posted = atomic_read(&ring->posted);
	u32 depth, signalled = 0;

	for (depth = 0; depth <= ring->log_mask; depth++) {
		send = &ring->log[(posted - depth - 1) & ring->log_mask];
		if (send->signalled ? signalled == owed : depth == posted)
			break;
		signalled += !!send->signalled;
		oldest = send;
	}
	/* Slots are free once the adapter is done, so the log can fall short. */
	if (signalled < owed)
		return;

	fill(&state->send, posted, depth);
	state->unsignalled = depth - signalled;
	if (oldest) {
		state->oldest_send_opcode = oldest->opcode;
		state->oldest_send_msecs =
			jiffies_to_msecs((u32)jiffies - oldest->posted_at);
	}
}

/* @rings may be NULL, of which nothing is known. Safe in any context. */
void ib_dim_rings_read(const struct ib_dim_rings *rings,
		       struct ib_dim_rings_state *state)
{
	*state = (struct ib_dim_rings_state) {
		.send = unknown_ring,
		.unsignalled = IB_DIM_UNKNOWN,
		.oldest_send_msecs = IB_DIM_UNKNOWN,
		.oldest_send_opcode = IB_DIM_UNKNOWN,
		.last_completion_msecs = IB_DIM_UNKNOWN,
	};
	ib_dim_recv_ring_read(rings ? &rings->polled.recv : NULL, &state->recv);
	if (!rings)
		return;

	if (rings->send.size)
		state->send.size = rings->send.size;
	if (READ_ONCE(rings->send.exact))
		read_sends(rings, state);
	if (READ_ONCE(rings->polled.completed_at))
		state->last_completion_msecs =
			jiffies64_to_msecs(jiffies - READ_ONCE(rings->polled.completed_at));
}
