// SPDX-License-Identifier: GPL-2.0
/*
 * The software actuator: leave the CQ unarmed for a while, then poll it. It
 * needs nothing from the adapter.
 */
#include <compat.h>

#include "hold.h"
#include "trace.h"

static void release(struct ib_dim_moderated_cq *mcq, enum ib_dim_release why, u64 now_ns)
{
	struct ib_dim_hold *hold = &mcq->hold;
	u64 held_ns = now_ns - hold->began_ns;

	lockdep_assert_held(&mcq->lock);

	WRITE_ONCE(hold->active, false);
	hold->filled = !hold->posts_left;
	if (why == IB_DIM_RELEASE_EARLY)
		WRITE_ONCE(hold->mark_every, 0);
	WRITE_ONCE(hold->posts_left, 0);
	hold->strayed = !ib_dim_hold_began_here(hold);
	hold->releases[why]++;
	hold->total_ns += held_ns;
	hold->longest_ns = max(hold->longest_ns, held_ns);
	hold->unreported_ns = clamp_t(u64, held_ns, 1, U32_MAX);
	trace_ib_dim_hold(mcq, held_ns, why);
	ib_dim_cq_schedule_poller(&mcq->cq);
}

static void end_backstop(struct ib_dim_moderated_cq *mcq)
{
	WRITE_ONCE(mcq->hold.backstop, false);
	ib_dim_cq_schedule_poller(&mcq->cq);
}

static enum hrtimer_restart hold_expired(struct hrtimer *timer)
{
	struct ib_dim_moderated_cq *mcq = container_of(timer, typeof(*mcq), hold.timer);
	unsigned long flags;

	spin_lock_irqsave(&mcq->lock, flags);
	if (mcq->hold.active) {
		release(mcq, IB_DIM_RELEASE_TIMER, ktime_get_ns());
	} else if (mcq->hold.backstop) {
		mcq->hold.releases[IB_DIM_RELEASE_TIMER]++;
		end_backstop(mcq);
	}
	spin_unlock_irqrestore(&mcq->lock, flags);
	return HRTIMER_NORESTART;
}

void ib_dim_hold_init(struct ib_dim_moderated_cq *mcq)
{
	hrtimer_setup(&mcq->hold.timer, hold_expired, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED);
}

void ib_dim_hold_begin(struct ib_dim_moderated_cq *mcq, u64 now_ns, u32 hold_ns)
{
	struct ib_dim_hold *hold = &mcq->hold;

	lockdep_assert_held(&mcq->lock);

	/* Holds would keep the poller here for good. An event takes it back. */
	if (unlikely(hold->strayed)) {
		hold->strayed = false;
		return;
	}
	WRITE_ONCE(hold->cpu, smp_processor_id());
	WRITE_ONCE(hold->backstop, false);
	hold->began_ns = now_ns;
	WRITE_ONCE(hold->posts_left, mcq->decision.count);
	WRITE_ONCE(hold->mark_every, mcq->decision.marks_few ? mcq->decision.count : 0);
	WRITE_ONCE(hold->active, true);
	hrtimer_start(&hold->timer, now_ns + hold_ns, HRTIMER_MODE_ABS_PINNED);
}

/*
 * Poll at @at_ns a CQ that may get no event. Unlike a hold this leaves the CQ
 * armed, and an event that does come is obeyed.
 */
void ib_dim_hold_set_backstop_at(struct ib_dim_moderated_cq *mcq, u64 at_ns)
{
	struct ib_dim_hold *hold = &mcq->hold;

	lockdep_assert_held(&mcq->lock);

	if (!mcq->attached || hold->active)
		return;
	WRITE_ONCE(hold->backstop, true);
	WRITE_ONCE(hold->cpu, smp_processor_id());
	hrtimer_start(&hold->timer, at_ns, HRTIMER_MODE_ABS_PINNED);
}

/*
 * From any context. The softirq that this may raise must run as soon as the
 * caller allows, or it would be left to ksoftirqd. But under PREEMPT_RT a caller
 * that holds a lock of its completion handlers does not show it, and would
 * deadlock with them.
 */
static void release_now(struct ib_dim_moderated_cq *mcq, enum ib_dim_release why)
{
	bool run_softirq = !IS_ENABLED(CONFIG_PREEMPT_RT) && in_task() && !irqs_disabled();
	unsigned long flags;

	if (run_softirq)
		local_bh_disable();
	spin_lock_irqsave(&mcq->lock, flags);
	if (mcq->hold.active) {
		hrtimer_try_to_cancel(&mcq->hold.timer);
		release(mcq, why, ktime_get_ns());
	} else if (mcq->hold.backstop) {
		hrtimer_try_to_cancel(&mcq->hold.timer);
		end_backstop(mcq);
	}
	spin_unlock_irqrestore(&mcq->lock, flags);
	if (run_softirq)
		local_bh_enable();
}

/*
 * The hold's last post has been made, and ending it here saves an interrupt. The
 * caller may hold a lock that handlers take, so this never polls. It is left to the
 * timer if the poller would run on another CPU, or be left to ksoftirqd.
 */
void ib_dim_hold_filled(struct ib_dim_moderated_cq *mcq)
{
	WRITE_ONCE(mcq->hold.posts_left, 0);
	if (ib_dim_hold_began_here(&mcq->hold) && !irqs_disabled())
		release_now(mcq, IB_DIM_RELEASE_POST);
}

void ib_dim_hold_end_early(struct ib_dim_moderated_cq *mcq)
{
	release_now(mcq, IB_DIM_RELEASE_EARLY);
}

/* After the last hold has ended, its timer's callback may still be running. */
void ib_dim_hold_finish(struct ib_dim_moderated_cq *mcq)
{
	WARN_ON_ONCE(READ_ONCE(mcq->hold.active) || READ_ONCE(mcq->hold.backstop));
	hrtimer_cancel(&mcq->hold.timer);
}
