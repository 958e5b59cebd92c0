// SPDX-License-Identifier: GPL-2.0
/*
 * The adaptive policy: hold completions only while that makes the load faster.
 *
 * 1. The trade
 *
 * An event costs an interrupt and often a wake-up. A hold spreads that cost
 * over whatever it gathers, and delays all of it. So it pays only if the CPU is
 * the bottleneck and the load has other work to get on with. Rates cannot tell:
 * depth 1 beside a CPU hog is as busy as depth 64. So the controller measures
 * the load unmoderated, tries holding, and keeps an account of the difference.
 *
 * 2. At rest
 *
 * Nothing is held. Windows of samples add up to a baseline: the pace, in ns for
 * each completion, and the gap between requests. A run may begin if the CPU had
 * next to no idle time, the longest hold would span a gap and more than one
 * event, and requests overlap. At depth 1 a QP's messages out and in take
 * turns, and each event brings one request; anything else is overlap.
 *
 * A saturated CPU can hide overlap. If each request is answered while its
 * submitter is still preempted by the interrupts, depth 64 runs in the same
 * lockstep as depth 1. Only a hold can tell those apart, so if the submitter
 * never sleeps, one hold is tried as a scout. The responder's side sees no
 * submitter; it tries when another CQ on its CPU has found overlap.
 *
 * 3. In a run
 *
 * Each poll is followed by a hold, unless it was empty. The hold starts at
 * three gaps and grows each round, up to the limit: by a quarter until it has
 * once been too long, and then by a sixteenth. Time that the CPU spent idle was
 * time in which the load waited for us, and comes off it, down to one gap.
 *
 * Each round is credited with what its completions would have taken at the
 * baseline's pace, less what they did take. For example, at a pace of 19 us a
 * round of 26 completions in 330 us saves 164 us. If the load was waiting, and
 * 8 came in 220 us, the round loses 68 us. Errors from where batches happen to
 * fall cancel out in the sum. Savings are capped, so old gains cannot hide a
 * new loss for long. Other tasks' time slices are left out of both the pace and
 * the account, or, once the baseline knows their share, counted in both.
 *
 * A run ends when it is overdrawn, when two holds in a row have each delayed a
 * lone request (one, if none has yet shown overlap), when the load stops, or
 * when its baseline is too old.
 *
 * 4. Pauses
 *
 * After a run comes a pause, many times longer than whatever the run lost, and
 * eight times longer again for each failure in a row. That bounds the cost of
 * trying. If the run only lacked overlap, new overlap ends the pause at once.
 * If it lost, only a baseline that it would have beaten does. After a long idle
 * break, the load is taken for a new one and starts with a clean sheet.
 *
 * A gain in the total is no comfort to a depth-1 job that shares the queue with
 * a deep one, so such a "waiter" (see submitters.c) also brings a pause.
 *
 * Every time here is a multiple of the limit or of something measured, so
 * nothing depends on the speed of the machine. The ib_dim_measure and
 * ib_dim_decide tracepoints show each step.
 */
#include <linux/limits.h>
#include <linux/math64.h>
#include <linux/minmax.h>

#include "adaptive.h"

/* "HOLDS" are multiples of the longest hold, and a "SHARE" of n is 1/n. */
enum {
	WINDOW_HOLDS = 2,
	/* A steady load is sampled less often, since that is all cost. */
	STEADY_COMPLETIONS = 256,
	/* With more idle time than this, the CPU is not the bottleneck. */
	IDLE_SHARE = 8,
	SLEEPY_HOLDS = 256,
	BREAK_HOLDS = 1024,

	FIRST_HOLD_GAPS = 3,
	FIRST_GROWTH_SHARE = 4,
	GROWTH_SHARE = 16,
	/* A run must beat the baseline by this much to be worth its latency. */
	MARGIN_SHARE = 16,
	/* Covers the time until a neighbour joins in, and one batch's error. */
	OVERDRAFT_GAPS = 16,
	OVERDRAFT_ROUNDS = 2,
	SAVINGS_HOLDS = 8,
	/* Smaller batches gain less than a shared CPU's pace can be out by. */
	SHARED_CPU_BATCH = 5,
	/* There, others take their due in any hold, which looks like idle time. */
	SHARED_CPU_HOLD_GAPS = 2,
	/* For rounds in a row without overlap. One that held no request counts as 1. */
	HELD_MISS = 4,
	MAX_MISSES = 2 * HELD_MISS,
	/* A run outlasts think time, and nothing longer. */
	STOP_HOLDS = 64,
	LONGEST_RUN_ROUNDS = 4096,
	FIRST_RUN_ROUNDS = 256,

	/* The shortest pauses are enough for a new baseline. */
	PAUSE_HOLDS = 16,
	PAUSE_SLICES = 8,
	PAUSE_PER_LOSS = 32,
	LONGEST_PAUSE_HOLDS = 4096,
	MAX_FAILURES = 2,
	RETRY_MARGIN_SHARE = 4,

	/* A waiter that comes round more often than this would feel the holds. */
	WAITER_CYCLE_HOLDS = 8,
	/* Outlasts the time slices in which it cannot post. */
	WAITER_PAUSE_HOLDS = 256,
};

static s64 holds(const struct ib_dim_adaptive *ctl, u32 count)
{
	return (s64)ctl->max_hold_ns * count;
}

/* A clock that jumps counts as no time backwards, and 4 s at most forwards. */
static void extend(struct ib_dim_interval *interval, const struct ib_dim_adaptive *ctl,
		   const struct ib_dim_sample *sample)
{
	const struct ib_dim_counters *from = &ctl->last_totals, *to = &sample->totals;

	interval->ns += clamp_t(s64, sample->now_ns - ctl->last_at_ns, 0, U32_MAX);
	interval->idle_ns += sample->idle_ns;
	interval->completions += to->completions - from->completions;
	interval->events += to->events - from->events;
	interval->sends += to->sends - from->sends;
	interval->recvs += to->recvs - from->recvs;
	interval->out_of_turn += to->out_of_turn - from->out_of_turn;
	if (!sample->submitter_is_proxy && to->submitter_sleeps != from->submitter_sleeps)
		interval->submitter_slept = true;
	if (sample->neighbours_run)
		interval->beside_a_run = true;
}

static bool is_barred(const struct ib_dim_adaptive *ctl)
{
	return ctl->pause_left_ns && ctl->pause_is_firm;
}

static bool worth_trying(const struct ib_dim_adaptive *ctl, u32 pace_ns, u32 neighbours_run)
{
	const struct ib_dim_interval *usual = &ctl->baseline.sum;

	/* A hold may cost an interrupt too, so it must replace more than one. */
	if (holds(ctl, 2) * usual->events < 3 * usual->ns)
		return false;
	if (neighbours_run && neighbours_run != ctl->neighbours_run)
		return true;
	if (is_barred(ctl))
		return pace_ns > ctl->retry_pace_ns;
	if (ctl->baseline.overlaps)
		return true;
	if (ctl->pause_left_ns)
		return false;
	return neighbours_run || (ctl->window.sends && ctl->awake_ns > ctl->sleepy_ns);
}

static void consider_run(struct ib_dim_adaptive *ctl, u32 neighbours_run)
{
	u64 gap_ns = ib_dim_baseline_gap_ns(&ctl->baseline);
	u32 slice_ns = ctl->gathered_enough ? ib_dim_baseline_slice_ns(&ctl->baseline) : 0;
	u32 pace_ns = slice_ns ? ib_dim_baseline_shared_pace_ns(&ctl->baseline) :
				 ib_dim_baseline_pace_ns(&ctl->baseline);

	pace_ns -= pace_ns / MARGIN_SHARE;
	if (!gap_ns || gap_ns > ctl->max_hold_ns || !worth_trying(ctl, pace_ns, neighbours_run))
		return;

	ctl->pace_ns = pace_ns;
	ctl->gap_ns = gap_ns;
	ctl->slice_ns = slice_ns;
	ctl->gathered_enough = false;
	ctl->overshot = false;
	ctl->hold_ns = min_t(u64, gap_ns * FIRST_HOLD_GAPS, ctl->max_hold_ns);
	ctl->two_way = ib_dim_is_two_way(&ctl->baseline.sum);
	ctl->neighbours_run = neighbours_run;
	ctl->credit_ns = 0;
	ctl->banked_ns = 0;
	ctl->misses = MAX_MISSES - HELD_MISS;
	ctl->rounds = 0;
	ctl->completions = 0;
	ib_dim_baseline_outdate(&ctl->baseline);
}

/*
 * At depth 1 an answer is late now and then, and the submitter sleeps. The longer
 * that has gone on, the longer it must stay awake to be taken for a deep load.
 */
static void note_sleep(struct ib_dim_adaptive *ctl, const struct ib_dim_interval *window)
{
	u64 awake_ns = ctl->awake_ns + window->ns;
	u64 limit_ns = holds(ctl, SLEEPY_HOLDS);

	ctl->awake_ns = window->submitter_slept ? 0 : min_t(u64, awake_ns, U32_MAX);
	if (window->submitter_slept)
		ctl->sleepy_ns = awake_ns > limit_ns ? 0 :
				 min(ctl->sleepy_ns + 2 * awake_ns, limit_ns);
}

static void rest(struct ib_dim_adaptive *ctl, const struct ib_dim_sample *sample)
{
	struct ib_dim_interval *window = &ctl->window;

	extend(window, ctl, sample);
	if (window->completions < IB_DIM_WINDOW_COMPLETIONS ||
	    window->ns < holds(ctl, WINDOW_HOLDS))
		return;

	ctl->pause_left_ns -= min(ctl->pause_left_ns, window->ns);
	if (window->idle_ns > window->ns / IDLE_SHARE) {
		ib_dim_baseline_outdate(&ctl->baseline);
		/* A burst shows its overlap as it starts, in a mostly idle window. */
		ctl->baseline.overlaps = ib_dim_is_two_way(window) && window->out_of_turn;
		ctl->awake_ns = U32_MAX;
	} else {
		note_sleep(ctl, window);
		if (ib_dim_baseline_add(&ctl->baseline, window, ctl->max_hold_ns))
			consider_run(ctl, sample->neighbours_run);
	}
	*window = (struct ib_dim_interval) {};
}

static void begin_pause(struct ib_dim_adaptive *ctl, s64 pause_ns, bool firm)
{
	ctl->pause_left_ns = min(pause_ns, holds(ctl, LONGEST_PAUSE_HOLDS));
	ctl->pause_is_firm = firm;
	ctl->retry_pace_ns = U32_MAX;
	ctl->hold_ns = 0;
	ctl->run = 0;
}

static void back_off(struct ib_dim_adaptive *ctl, s64 first_pause_ns, bool firm)
{
	begin_pause(ctl, first_pause_ns << (3 * ctl->failures), firm);
	ctl->failures = min(ctl->failures + 1, MAX_FAILURES);
}

/*
 * A load's start is often slow, which makes its first baseline easy to beat.
 * That can hide a loss where the load is so shallow that holds stay short.
 */
static bool is_baseline_too_old(const struct ib_dim_adaptive *ctl)
{
	bool doubtful = !ctl->measured_again && ctl->hold_ns < ctl->max_hold_ns / 2;

	return ctl->rounds == LONGEST_RUN_ROUNDS ||
	       (ctl->rounds == FIRST_RUN_ROUNDS && doubtful && !ctl->slice_ns);
}

static void end_run_on_own_cpu(struct ib_dim_adaptive *ctl)
{
	s64 loss_ns = -(ctl->credit_ns + ctl->banked_ns);
	bool lost = ctl->run && loss_ns > 0;
	bool too_old = is_baseline_too_old(ctl);
	u64 pace_ns;

	ctl->measured_again |= too_old;
	if (ctl->run && !lost)
		ctl->failures = 0;
	back_off(ctl, max(holds(ctl, PAUSE_HOLDS), loss_ns * PAUSE_PER_LOSS), lost || too_old);
	if (!lost)
		return;

	pace_ns = ctl->pace_ns + div_u64(loss_ns, max(ctl->completions, 1U));
	ctl->retry_pace_ns = min_t(u64, pace_ns + pace_ns / RETRY_MARGIN_SHARE, U32_MAX);
}

/* Its last hold may have cost a whole slice, which the account will not see. */
static void end_run_on_shared_cpu(struct ib_dim_adaptive *ctl)
{
	if (ctl->credit_ns + ctl->banked_ns > 2 * (s64)ctl->slice_ns)
		ctl->failures = 0;
	back_off(ctl, (s64)ctl->slice_ns * PAUSE_SLICES, ctl->run);
}

static s64 overdraft_ns(const struct ib_dim_adaptive *ctl)
{
	return (s64)ctl->gap_ns * OVERDRAFT_GAPS +
	       (s64)ctl->hold_ns * OVERDRAFT_ROUNDS + ctl->slice_ns;
}

static void settle(struct ib_dim_adaptive *ctl, const struct ib_dim_interval *round,
		   bool delayed)
{
	s64 saved_ns = (s64)round->completions * ctl->pace_ns - round->ns;
	s64 cap_ns = holds(ctl, SAVINGS_HOLDS) + ctl->slice_ns;

	/* The load may merely have stopped. */
	if (!delayed)
		saved_ns += min(round->idle_ns, round->ns);
	/*
	 * A very slow round is preemption, and costs only what the pace allows
	 * for. But a load that had little in hand was put to sleep by the hold.
	 */
	if (ctl->gathered_enough)
		saved_ns = max(saved_ns, -(overdraft_ns(ctl) + ctl->slice_ns) / 2);

	ctl->completions += round->completions;
	ctl->credit_ns += saved_ns;
	if (ctl->credit_ns > cap_ns) {
		ctl->banked_ns = min_t(u64, ctl->banked_ns + ctl->credit_ns - cap_ns, U32_MAX);
		ctl->credit_ns = cap_ns;
	}
}

static void steer(struct ib_dim_adaptive *ctl, const struct ib_dim_interval *round)
{
	u32 gaps = ctl->slice_ns ? SHARED_CPU_HOLD_GAPS : 1;
	u32 hold_ns = ctl->hold_ns;

	if (round->idle_ns)
		hold_ns -= min_t(u64, round->idle_ns, hold_ns / 2);
	else if (ctl->credit_ns < -overdraft_ns(ctl) / 2)
		hold_ns -= 2 * hold_ns / GROWTH_SHARE;
	else
		hold_ns += hold_ns / (ctl->overshot ? GROWTH_SHARE : FIRST_GROWTH_SHARE) + 1;
	if (hold_ns < ctl->hold_ns)
		ctl->overshot = true;
	ctl->hold_ns = min(max(hold_ns, ctl->gap_ns * gaps), ctl->max_hold_ns);
}

static void run(struct ib_dim_adaptive *ctl, const struct ib_dim_sample *sample)
{
	struct ib_dim_interval round = {};
	bool delayed;
	u32 requests;

	extend(&round, ctl, sample);
	requests = ib_dim_requests(&round, ctl->two_way);
	delayed = sample->held_ns && round.completions;
	settle(ctl, &round, delayed);
	if (delayed)
		steer(ctl, &round);
	if (requests >= SHARED_CPU_BATCH)
		ctl->gathered_enough = true;

	if (round.idle_ns > holds(ctl, STOP_HOLDS)) {
		ctl->misses = MAX_MISSES;
	} else if (ib_dim_shows_overlap(&round, ctl->two_way)) {
		ctl->misses = 0;
		ctl->run = ctl->run ?: (u32)sample->now_ns | 1;
	} else if (round.completions || !ctl->run) {
		ctl->misses += delayed && requests ? HELD_MISS : 1;
	}

	ctl->rounds++;
	if (ctl->misses < MAX_MISSES && ctl->credit_ns >= -overdraft_ns(ctl) &&
	    !is_baseline_too_old(ctl))
		return;
	if (ctl->slice_ns)
		end_run_on_shared_cpu(ctl);
	else
		end_run_on_own_cpu(ctl);
}

static void plan_next_sample(const struct ib_dim_adaptive *ctl,
			     struct ib_dim_decision *decision)
{
	const struct ib_dim_baseline *baseline = &ctl->baseline;

	if (ctl->hold_ns)
		decision->quiet_completions = 0;
	else if (baseline->sum.completions >= STEADY_COMPLETIONS && !baseline->odd_windows)
		decision->quiet_completions = STEADY_COMPLETIONS;
	else
		decision->quiet_completions = IB_DIM_WINDOW_COMPLETIONS;
	/* One-way messages are all out of turn, which is no news. */
	decision->roused_completions = ib_dim_is_two_way(&baseline->sum) ?
				       IB_DIM_WINDOW_COMPLETIONS :
				       decision->quiet_completions;
}

static void begin_new_load(struct ib_dim_adaptive *ctl)
{
	ctl->failures = 0;
	ctl->pause_left_ns = 0;
	ctl->measured_again = false;
	ctl->gathered_enough = false;
	ib_dim_baseline_forget(&ctl->baseline);
}

void ib_dim_adaptive_start(struct ib_dim_adaptive *ctl, u32 max_hold_ns)
{
	*ctl = (struct ib_dim_adaptive) { .max_hold_ns = max_hold_ns };
}

void ib_dim_adaptive_decide(struct ib_dim_adaptive *ctl,
			    const struct ib_dim_sample *sample,
			    struct ib_dim_decision *decision)
{
	bool was_empty = sample->totals.completions == ctl->last_totals.completions;

	if (sample->waiter_cycle_ns < holds(ctl, WAITER_CYCLE_HOLDS))
		begin_pause(ctl, holds(ctl, WAITER_PAUSE_HOLDS), true);
	if (ctl->hold_ns)
		run(ctl, sample);
	else if (ctl->primed)
		rest(ctl, sample);
	if (sample->idle_ns > holds(ctl, BREAK_HOLDS))
		begin_new_load(ctl);
	ctl->last_at_ns = sample->now_ns;
	ctl->last_totals = sample->totals;
	ctl->primed = true;

	decision->hold_ns = ctl->hold_ns;
	decision->hold_now = ctl->hold_ns && !was_empty;
	decision->run = ctl->run;
	plan_next_sample(ctl, decision);
}
