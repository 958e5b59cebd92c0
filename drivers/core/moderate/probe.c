// SPDX-License-Identifier: GPL-2.0
/*
 * A probe is a poll that no event asked for. If it finds completions, and no
 * event for them follows, then that event was lost.
 *
 * Some drivers never get over that. irdma arms its hardware only if it has seen
 * an event since it last did, and cannot be told otherwise. So after a loss the
 * CQ is armed as ever, but also polled by timer until an event does come.
 */
#include "hold.h"
#include "probe.h"

/* Well beyond the longest moderation, even in a virtual machine. */
#define EVENT_OVERDUE_JIFFIES (HZ / 10)
/* What an idle, deaf CQ slows down to. */
#define LONGEST_DEAF_POLL_USECS IB_DIM_USECS_MAX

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
		if (!probe->stage && at_rest && ib_dim_silent_since(mcq, at_rest)) {
			probe->before = *at_rest;
			probe->began_at = jiffies;
			WRITE_ONCE(probe->stage, IB_DIM_PROBE_RUNNING);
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

	return mcq->probe.stage == IB_DIM_PROBE_RUNNING &&
	       now.events == mcq->probe.before.events &&
	       now.completions != mcq->probe.before.completions;
}

static bool event_is_overdue(const struct ib_dim_probe *probe)
{
	return time_after_eq(jiffies, probe->began_at + EVENT_OVERDUE_JIFFIES);
}

/* Return: whether an event was lost, for the caller to report once it has unlocked. */
static bool conclude(struct ib_dim_moderated_cq *mcq)
{
	bool lost = found_unannounced(mcq);

	mcq->probe.recoveries += lost;
	WRITE_ONCE(mcq->probe.stage, lost ? IB_DIM_PROBE_DEAF : IB_DIM_PROBE_NONE);
	return lost;
}

static void report_loss(const struct ib_dim_cq *cq)
{
	ibdev_warn_ratelimited(cq->dev->ibdev,
			       "ib_dim: cqn %u: recovered completions whose event was lost\n",
			       cq->ibcq->res.id);
}

static void stand_in_for_events(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_activity now = ib_dim_activity(mcq);
	struct ib_dim_probe *probe = &mcq->probe;

	if (now.events != probe->before.events) {
		WRITE_ONCE(probe->stage, IB_DIM_PROBE_NONE);
		return;
	}
	if (now.completions != probe->before.completions)
		probe->deaf_poll_usecs = 0;
	probe->before = now;
	probe->deaf_poll_usecs = clamp_t(u32, 2 * probe->deaf_poll_usecs,
					 mcq->settings.max_usecs, LONGEST_DEAF_POLL_USECS);
	ib_dim_hold_set_backstop(mcq, probe->deaf_poll_usecs);
}

/*
 * A probe may merely have overtaken the event for what it found. So the CQ is
 * served by timer, and not armed again, until that event comes or is overdue.
 *
 * Return: true if the CQ must not be armed.
 */
bool ib_dim_probe_round_ended(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_probe *probe = &mcq->probe;
	bool wait, lost = false;
	unsigned long flags;

	spin_lock_irqsave(&mcq->lock, flags);
	wait = mcq->attached && found_unannounced(mcq) && !event_is_overdue(probe);
	if (wait)
		ib_dim_hold_set_backstop(mcq, mcq->settings.max_usecs);
	else if (probe->stage == IB_DIM_PROBE_RUNNING)
		lost = conclude(mcq);
	if (probe->stage == IB_DIM_PROBE_DEAF)
		stand_in_for_events(mcq);
	spin_unlock_irqrestore(&mcq->lock, flags);

	if (lost)
		report_loss(&mcq->cq);
	return wait;
}

/* On being attached: a pool CQ is still as deaf as its last QP left it. */
void ib_dim_probe_resume(struct ib_dim_moderated_cq *mcq)
{
	spin_lock_irq(&mcq->lock);
	if (mcq->probe.stage == IB_DIM_PROBE_DEAF)
		stand_in_for_events(mcq);
	spin_unlock_irq(&mcq->lock);
}

/* Before a CQ is detached: the verdict on a probe takes until its event is overdue. */
void ib_dim_probe_finish(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_probe *probe = &mcq->probe;
	bool lost;

	while (READ_ONCE(probe->stage) == IB_DIM_PROBE_RUNNING && !event_is_overdue(probe))
		schedule_timeout_uninterruptible(1);

	spin_lock_irq(&mcq->lock);
	lost = probe->stage == IB_DIM_PROBE_RUNNING && conclude(mcq);
	spin_unlock_irq(&mcq->lock);
	if (lost)
		report_loss(&mcq->cq);
}
