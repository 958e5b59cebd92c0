/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a QP has posted and reaped, counted at the verbs. Counters wrap at 2^32.
 *
 * A completion that matches no counted post belongs to a request from before
 * ib_dim and is not counted, so posted less reaped never overstates what the
 * adapter owes, even where the true depth is unknown.
 */
#ifndef IB_DIM_RINGS_H
#define IB_DIM_RINGS_H

#include <linux/atomic.h>
#include <linux/jiffies.h>
#include <rdma/ib_verbs.h>

#include "cacheline.h"

struct ib_dim_recv_ring {
	atomic_t posted;
	atomic_t reaped;
	u32 size;
	bool exact;
};

struct ib_dim_logged_send {
	u32 posted_at;		/* jiffies */
	u16 opcode;
	u16 signalled;
};

/* The submitter's side. */
struct ib_dim_send_ring {
	atomic_t posted;
	atomic_t signalled;
	u32 always_signalled;	/* IB_SEND_SIGNALED or 0 */
	u32 size;
	u32 log_mask;
	struct ib_dim_logged_send *log;	/* the latest sends, by posted index */
	bool exact;
	bool diverted;		/* so that neither ring can be judged */
} ____cacheline_aligned;

/* The poller's side. As a rule it is also completion handlers that post receives. */
struct ib_dim_polled_rings {
	struct ib_dim_recv_ring recv;
	atomic_t sends_reaped;
	atomic_t errors;	/* completions, which do not say from which ring */
	bool in_error;
	bool survives_errors;	/* as UD and UC do, in state SQE */
	unsigned long completed_at;	/* jiffies, or 0 for never */
} ____cacheline_aligned;

IB_DIM_ASSERT_ONE_LINE(struct ib_dim_send_ring);
IB_DIM_ASSERT_ONE_LINE(struct ib_dim_polled_rings);

struct ib_dim_rings {
	struct ib_dim_send_ring send;
	struct ib_dim_polled_rings polled;
};

#define IB_DIM_UNKNOWN (-1)

/* A reading of one ring; any field may be IB_DIM_UNKNOWN. */
struct ib_dim_ring_state {
	s64 size;
	s64 posted;
	s64 completed;
	s64 outstanding;
};

struct ib_dim_rings_state {
	struct ib_dim_ring_state send;
	struct ib_dim_ring_state recv;
	s64 unsignalled;	/* of send.outstanding */
	s64 oldest_send_msecs;
	int oldest_send_opcode;
	s64 last_completion_msecs;
};

int ib_dim_rings_init(struct ib_dim_rings *rings,
		      const struct ib_qp_init_attr *attr);
void ib_dim_rings_divert(struct ib_dim_rings *rings);
void ib_dim_rings_follow_state(struct ib_dim_rings *rings, enum ib_qp_state state);
void ib_dim_rings_count_error(struct ib_dim_rings *rings);
void ib_dim_rings_unpost_sends(struct ib_dim_rings *rings, u32 end,
			       const struct ib_send_wr *refused);
void ib_dim_recv_ring_unpost(struct ib_dim_recv_ring *ring,
			     const struct ib_recv_wr *refused);
bool ib_dim_rings_owed(const struct ib_dim_rings *rings);
u32 ib_dim_rings_progress(const struct ib_dim_rings *rings);
void ib_dim_recv_ring_read(const struct ib_dim_recv_ring *ring,
			   struct ib_dim_ring_state *state);
void ib_dim_rings_read(const struct ib_dim_rings *rings,
		       struct ib_dim_rings_state *state);

static __always_inline u32 ib_dim_is_signalled(const struct ib_dim_send_ring *ring,
					       const struct ib_send_wr *wr)
{
	return (wr->send_flags | ring->always_signalled) & IB_SEND_SIGNALED;
}

static __always_inline bool ib_dim_rings_send_is_owed(const struct ib_dim_rings *rings)
{
	return atomic_read(&rings->polled.sends_reaped) != atomic_read(&rings->send.signalled);
}

/* Return: the posted index after the request. */
static __always_inline u32 ib_dim_send_ring_post(struct ib_dim_send_ring *ring,
						 const struct ib_send_wr *wr)
{
	u32 signalled = ib_dim_is_signalled(ring, wr);
	u32 index = atomic_fetch_inc(&ring->posted);

	ring->log[index & ring->log_mask] = (struct ib_dim_logged_send) {
		.posted_at = jiffies,
		.opcode = wr->opcode,
		.signalled = signalled,
	};
	if (signalled)
		atomic_inc(&ring->signalled);
	return index + 1;
}

static __always_inline void ib_dim_recv_ring_post(struct ib_dim_recv_ring *ring,
						  const struct ib_recv_wr *wr)
{
	int count = 0;

	for (; wr; wr = wr->next)
		count++;
	atomic_add(count, &ring->posted);
}

static __always_inline void ib_dim_ring_reap(atomic_t *reaped,
					     const atomic_t *posted)
{
	if (likely(atomic_read(reaped) != atomic_read(posted)))
		atomic_inc(reaped);
}

static __always_inline void ib_dim_recv_ring_reap(struct ib_dim_recv_ring *ring)
{
	ib_dim_ring_reap(&ring->reaped, &ring->posted);
}

static __always_inline void ib_dim_rings_reap_send(struct ib_dim_rings *rings)
{
	ib_dim_ring_reap(&rings->polled.sends_reaped, &rings->send.signalled);
}

/* For every completion, failed or not. */
static __always_inline void ib_dim_rings_stamp(struct ib_dim_rings *rings)
{
	WRITE_ONCE(rings->polled.completed_at, jiffies);
}

static inline bool ib_dim_rings_were_used(const struct ib_dim_rings *rings)
{
	return atomic_read(&rings->send.posted) || atomic_read(&rings->polled.recv.posted);
}

static inline void ib_dim_recv_ring_lose_count(struct ib_dim_recv_ring *ring)
{
	WRITE_ONCE(ring->exact, false);
}

#endif /* IB_DIM_RINGS_H */
