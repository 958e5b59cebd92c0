// SPDX-License-Identifier: GPL-2.0
/* The rare steps of listening. listen.h has the idea. */
#include "listen.h"

#define FIRST_DOUBT_JIFFIES (HZ / 50)
#define LONGEST_DOUBT_JIFFIES (HZ * 2)

void ib_dim_listen_init(struct ib_dim_moderated_cq *mcq)
{
	mcq->listen.doubted_at = jiffies;
}

/* Someone waits for a send ring's completion, as for an RDMA read's. */
void ib_dim_listen_send_is_awaited(struct ib_dim_moderated_cq *mcq)
{
	WRITE_ONCE(mcq->submitter.awaited_at, jiffies);
	if (READ_ONCE(mcq->listen.active) && READ_ONCE(mcq->hold.backstop))
		ib_dim_hold_end_early(mcq);
}

void ib_dim_listen_doubt(struct ib_dim_listen *listen)
{
	bool again = jiffies - listen->doubted_at < listen->doubt_jiffies + IB_DIM_RECENT_JIFFIES;

	listen->doubt_jiffies = clamp(again ? 4 * listen->doubt_jiffies : 0,
				      FIRST_DOUBT_JIFFIES, LONGEST_DOUBT_JIFFIES);
	listen->doubted_at = jiffies;
	listen->needless_events = 0;
}

static void set_timer(struct ib_dim_moderated_cq *mcq, u64 at_ns, bool only_if_running)
{
	unsigned long flags;

	spin_lock_irqsave(&mcq->lock, flags);
	WRITE_ONCE(mcq->listen.timer_wanted_ns, 0);
	if (mcq->hold.backstop || !only_if_running)
		ib_dim_hold_set_backstop_at(mcq, at_ns);
	spin_unlock_irqrestore(&mcq->lock, flags);
}

/*
 * The CQ was empty at @now_ns. A requester's poller runs while someone waits for
 * its answers, so if there is time, the work is left until the next request has gone.
 */
void ib_dim_listen_extend_timer(struct ib_dim_moderated_cq *mcq, u64 now_ns)
{
	u32 limit_ns = ib_dim_max_hold_ns(mcq);

	if (READ_ONCE(mcq->submitter.asks) && ib_dim_listen_timer_suits(mcq, now_ns, 8))
		WRITE_ONCE(mcq->listen.timer_wanted_ns, now_ns + limit_ns);
	else
		set_timer(mcq, now_ns + limit_ns, false);
}

/* A timer that is moved follows its mover, and would take the poller along. */
void ib_dim_listen_move_timer(struct ib_dim_moderated_cq *mcq)
{
	u64 wanted_ns = READ_ONCE(mcq->listen.timer_wanted_ns);

	if (wanted_ns && ib_dim_hold_began_here(&mcq->hold))
		set_timer(mcq, wanted_ns, true);
}

/* The poller is draining a batch, and the timer need not interrupt that. */
void ib_dim_listen_long_poll(struct ib_dim_moderated_cq *mcq)
{
	u64 now_ns = ktime_get_ns();

	if (!ib_dim_listen_timer_suits(mcq, now_ns, 2))
		set_timer(mcq, now_ns + ib_dim_max_hold_ns(mcq), true);
}
