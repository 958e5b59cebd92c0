// SPDX-License-Identifier: GPL-2.0
/*
 * A probe is a poll that no event asked for. If it finds completions, and no
 * event for them follows, then that event was lost.
 */
#include "hold.h"
#include "probe.h"

/* Well beyond the longest moderation, even in a virtual machine. */
#define EVENT_OVERDUE_JIFFIES (HZ / 10)

/*
 * Only a CQ that has been at rest for a while is surely waiting for an event.
 * @at_rest is its activity all that while, or NULL to poll and judge nothing.
 */
void ib_dim_probe_start(struct ib_dim_moderated_cq *mcq,
			const struct ib_dim_activity *at_rest)
{
	struct ib_dim_probe *probe = &mcq->probe;

	lockdep_assert_held(&mcq->cq.dev->lock);

	if (!mcq->attached)
		return;

	local_bh_disable();
	spin_lock_irq(&mcq->lock);
	if (!mcq->hold.active && !mcq->hold.backstop &&
	    !ib_dim_cq_poller_busy(mcq->cq.ibcq)) {
		if (at_rest && ib_dim_silent_since(mcq, at_rest)) {
			probe->before = *at_rest;
			probe->began_at = jiffies;
			WRITE_ONCE(probe->running, true);
		}
		ib_dim_cq_schedule_poller(&mcq->cq);
	}
	spin_unlock_irq(&mcq->lock);
	local_bh_enable();
}

static bool found_unannounced(const struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_activity now = ib_dim_activity(mcq);

	lockdep_assert_held(&mcq->lock);

	return mcq->probe.running && now.events == mcq->probe.before.events &&
	       now.completions != mcq->probe.before.completions;
}

static bool event_is_overdue(const struct ib_dim_probe *probe)
{
	return time_after_eq(jiffies, probe->began_at + EVENT_OVERDUE_JIFFIES);
}

static void conclude(struct ib_dim_moderated_cq *mcq)
{
	unsigned long flags;
	bool recovered;

	spin_lock_irqsave(&mcq->lock, flags);
	recovered = found_unannounced(mcq);
	mcq->probe.recoveries += recovered;
	WRITE_ONCE(mcq->probe.running, false);
	spin_unlock_irqrestore(&mcq->lock, flags);

	if (recovered)
		ibdev_warn_ratelimited(mcq->cq.dev->ibdev,
				       "ib_dim: cqn %u: recovered completions whose event was lost\n",
				       mcq->cq.ibcq->res.id);
}

/*
 * A probe may merely have overtaken the event for what it found. So the CQ is
 * served by timer, and not armed again, until that event comes or is overdue.
 *
 * Return: true if the CQ must not be armed.
 */
bool ib_dim_probe_round_ended(struct ib_dim_moderated_cq *mcq)
{
	unsigned long flags;
	bool wait;

	spin_lock_irqsave(&mcq->lock, flags);
	wait = mcq->attached && found_unannounced(mcq) && !event_is_overdue(&mcq->probe);
	if (wait)
		ib_dim_hold_set_backstop(mcq, mcq->settings.max_usecs);
	spin_unlock_irqrestore(&mcq->lock, flags);

	if (!wait)
		conclude(mcq);
	return wait;
}

/* Before a CQ is detached: the verdict on a probe takes until its event is overdue. */
void ib_dim_probe_finish(struct ib_dim_moderated_cq *mcq)
{
	while (READ_ONCE(mcq->probe.running) && !event_is_overdue(&mcq->probe))
		schedule_timeout_uninterruptible(1);
	conclude(mcq);
}
