// SPDX-License-Identifier: GPL-2.0
/*
 * The software actuator: leave the CQ unarmed for a while, then poll it. It
 * needs nothing from the adapter.
 */
#include <compat.h>

#include "cq.h"
#include "trace.h"

static void release(struct ib_dim_cq *cq, enum ib_dim_release why, u64 now_ns)
{
	struct ib_dim_hold *hold = &cq->hold;
	u64 held_ns = now_ns - hold->began_ns;

	lockdep_assert_held(&cq->lock);

	WRITE_ONCE(hold->active, false);
	hold->releases[why]++;
	hold->total_ns += held_ns;
	hold->longest_ns = max(hold->longest_ns, held_ns);
	hold->unreported_ns = clamp_t(u64, held_ns, 1, U32_MAX);
	trace_ib_dim_hold(cq, held_ns, why);
	cq->schedule_poller(cq->ibcq, cq->ibcq->cq_context);
}

static enum hrtimer_restart hold_expired(struct hrtimer *timer)
{
	struct ib_dim_cq *cq = container_of(timer, struct ib_dim_cq, hold.timer);
	unsigned long flags;

	spin_lock_irqsave(&cq->lock, flags);
	if (cq->hold.active) {
		cq->counters.idle_wakeups += is_idle_task(current);
		release(cq, IB_DIM_RELEASE_TIMER, ktime_get_ns());
	}
	spin_unlock_irqrestore(&cq->lock, flags);
	return HRTIMER_NORESTART;
}

void ib_dim_hold_init(struct ib_dim_cq *cq)
{
	hrtimer_setup(&cq->hold.timer, hold_expired, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED);
}

void ib_dim_hold_begin(struct ib_dim_cq *cq, u64 now_ns, u32 hold_ns)
{
	struct ib_dim_hold *hold = &cq->hold;

	lockdep_assert_held(&cq->lock);

	hold->began_ns = now_ns;
	hold->posts_left = cq->decision.count;
	WRITE_ONCE(hold->due_ns, now_ns + hold_ns - hold_ns / 8);
	WRITE_ONCE(hold->active, true);
	hrtimer_start(&hold->timer, now_ns + hold_ns, HRTIMER_MODE_ABS_PINNED);
}

void ib_dim_hold_describe(struct ib_dim_cq *cq, struct ib_dim_sample *sample)
{
	sample->held_ns = cq->hold.unreported_ns;
	cq->hold.unreported_ns = 0;
}

/*
 * From any context. The softirq that this may raise must run as soon as the
 * caller allows, or it would be left to ksoftirqd.
 */
static void release_now(struct ib_dim_cq *cq, enum ib_dim_release why)
{
	bool run_softirq = in_task() && !irqs_disabled();
	unsigned long flags;

	if (run_softirq)
		local_bh_disable();
	spin_lock_irqsave(&cq->lock, flags);
	if (cq->hold.active) {
		hrtimer_try_to_cancel(&cq->hold.timer);
		release(cq, why, ktime_get_ns());
	}
	spin_unlock_irqrestore(&cq->lock, flags);
	if (run_softirq)
		local_bh_enable();
}

/* A hold that is nearly over is cheaper to end here than in an interrupt. */
void ib_dim_hold_saw_post(struct ib_dim_cq *cq)
{
	struct ib_dim_hold *hold = &cq->hold;

	if ((hold->posts_left && !--hold->posts_left) ||
	    ktime_get_ns() >= READ_ONCE(hold->due_ns))
		release_now(cq, IB_DIM_RELEASE_POST);
}

void ib_dim_hold_end_early(struct ib_dim_cq *cq)
{
	release_now(cq, IB_DIM_RELEASE_EARLY);
}

/* After the last hold has ended, its timer's callback may still be running. */
void ib_dim_hold_finish(struct ib_dim_cq *cq)
{
	WARN_ON_ONCE(READ_ONCE(cq->hold.active));
	hrtimer_cancel(&cq->hold.timer);
}
