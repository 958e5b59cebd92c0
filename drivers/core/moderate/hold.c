// SPDX-License-Identifier: GPL-2.0
/*
 * The software actuator: leave the CQ unarmed for a while, then poll it. It
 * needs nothing from the adapter.
 */
#include <compat.h>

#include "hold.h"
#include "neighbours.h"
#include "trace.h"

/* A post may end a hold in this last part of it. */
#define DUE_SHARE 12

static bool began_here(const struct ib_dim_hold *hold)
{
	return READ_ONCE(hold->cpu) == raw_smp_processor_id();
}

static void release(struct ib_dim_moderated_cq *mcq, enum ib_dim_release why, u64 now_ns)
{
	struct ib_dim_hold *hold = &mcq->hold;
	u64 held_ns = now_ns - hold->began_ns;

	lockdep_assert_held(&mcq->lock);

	WRITE_ONCE(hold->active, false);
	WRITE_ONCE(hold->due_ns, U64_MAX);
	WRITE_ONCE(hold->posts_left, 0);
	hold->strayed = !began_here(hold);
	hold->releases[why]++;
	hold->total_ns += held_ns;
	hold->longest_ns = max(hold->longest_ns, held_ns);
	hold->unreported_ns = clamp_t(u64, held_ns, 1, U32_MAX);
	trace_ib_dim_hold(mcq, held_ns, why);
	ib_dim_cq_schedule_poller(&mcq->cq);
}

static void end_backstop(struct ib_dim_moderated_cq *mcq)
{
	mcq->hold.backstop = false;
	ib_dim_cq_schedule_poller(&mcq->cq);
}

static enum hrtimer_restart hold_expired(struct hrtimer *timer)
{
	struct ib_dim_moderated_cq *mcq = container_of(timer, typeof(*mcq), hold.timer);
	unsigned long flags;
	u64 now_ns;

	spin_lock_irqsave(&mcq->lock, flags);
	if (mcq->hold.active) {
		now_ns = ktime_get_ns();
		ib_dim_idle_check_for_bystander(now_ns, now_ns - mcq->hold.began_ns);
		release(mcq, IB_DIM_RELEASE_TIMER, now_ns);
	} else if (mcq->hold.backstop) {
		mcq->hold.releases[IB_DIM_RELEASE_TIMER]++;
		end_backstop(mcq);
	}
	spin_unlock_irqrestore(&mcq->lock, flags);
	return HRTIMER_NORESTART;
}

void ib_dim_hold_init(struct ib_dim_moderated_cq *mcq)
{
	mcq->hold.due_ns = U64_MAX;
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
	hold->backstop = false;
	hold->began_ns = now_ns;
	hold->posts_left = mcq->decision.count;
	WRITE_ONCE(hold->due_ns, now_ns + hold_ns - hold_ns / DUE_SHARE);
	WRITE_ONCE(hold->active, true);
	ib_dim_idle_saw_poll(now_ns);
	ib_dim_neighbours_join(&ib_dim_holding, mcq);
	hrtimer_start(&hold->timer, now_ns + hold_ns, HRTIMER_MODE_ABS_PINNED);
}

/*
 * Poll in @usecs a CQ that may get no event. Unlike a hold this delays nothing,
 * since an event that does come is obeyed.
 */
void ib_dim_hold_set_backstop(struct ib_dim_moderated_cq *mcq, u32 usecs)
{
	struct ib_dim_hold *hold = &mcq->hold;

	lockdep_assert_held(&mcq->lock);

	if (!mcq->attached || hold->active)
		return;
	hold->backstop = true;
	hrtimer_start(&hold->timer, ktime_add_us(ktime_get(), usecs),
		      HRTIMER_MODE_ABS_PINNED);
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

static bool is_due(const struct ib_dim_moderated_cq *mcq, u64 now_ns)
{
	return mcq && now_ns >= READ_ONCE(mcq->hold.due_ns) && began_here(&mcq->hold);
}

static noinline void release_by_post(struct ib_dim_moderated_cq *mcq)
{
	/* The poll would be left to ksoftirqd, which is later than the timer. */
	if (!irqs_disabled())
		release_now(mcq, IB_DIM_RELEASE_POST);
}

/*
 * A hold that is nearly over is cheaper to end here than in an interrupt. That
 * goes for the neighbours too, since a target posts nothing while it is held.
 * The poller runs where it is scheduled, so posts on other CPUs end nothing.
 * The caller may hold a lock that handlers take, so this never polls.
 */
void ib_dim_hold_saw_post(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_hold *hold = &mcq->hold;
	u64 now_ns = ktime_get_ns();
	struct ib_dim_moderated_cq *other;
	int slot;

	ib_dim_idle_saw_post(now_ns);
	if ((began_here(hold) && hold->posts_left && !--hold->posts_left) || is_due(mcq, now_ns))
		release_by_post(mcq);

	for (slot = 0; slot < IB_DIM_NR_NEIGHBOURS; slot++) {
		other = ib_dim_neighbour(&ib_dim_holding, slot);
		if (is_due(other, now_ns))
			release_by_post(other);
	}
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
