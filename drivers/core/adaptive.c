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
 * next to no idle time, the longest hold would span two gaps, and requests
 * overlap. At depth 1 a QP's messages out and in take turns, and each event
 * brings one request; anything else is overlap.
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
 * three gaps and grows by a sixteenth each round, up to the limit. Time that
 * the CPU spent idle was time in which the load waited for us, and comes off it.
 *
 * Each round is credited with what its completions would have taken at the
 * baseline's pace, less what they did take. For example, at a pace of 19 us a
 * round of 26 completions in 330 us saves 164 us. If the load was waiting, and
 * 8 came in 220 us, the round loses 68 us. Errors from where batches happen to
 * fall cancel out in the sum. Savings are capped, so old gains cannot hide a
 * new loss for long.
 *
 * A run ends when it is overdrawn, when two rounds in a row show no overlap
 * (one, if none has yet), or when its baseline is too old to trust.
 *
 * 4. Pauses
 *
 * After a run comes a pause, many times longer than whatever the run lost, and
 * four times longer again for each short run in a row. That bounds the cost of
 * trying. If the run only lacked overlap, new overlap ends the pause at once.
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
	/* The least that gives a usable pace. */
	WINDOW_COMPLETIONS = 32,
	WINDOW_HOLDS = 2,
	/* A steady load is sampled less often, since that is all cost. */
	STEADY_COMPLETIONS = 256,
	/* Long enough to average out a neighbour's batches, or a hog's slices. */
	BASELINE_HOLDS = 64,
	/* With more idle time than this, the CPU is not the bottleneck. */
	IDLE_SHARE = 8,

	FIRST_HOLD_GAPS = 3,
	GROWTH_SHARE = 16,
	/* A run must beat the baseline by this much to be worth its latency. */
	MARGIN_SHARE = 16,
	/* Covers the time until a neighbour joins in, and one batch's error. */
	OVERDRAFT_GAPS = 16,
	OVERDRAFT_ROUNDS = 2,
	SAVINGS_HOLDS = 8,
	MAX_MISSES = 2,
	SHORT_RUN_ROUNDS = 64,
	LONGEST_RUN_ROUNDS = 4096,

	/* The shortest pause is enough for a new baseline. */
	PAUSE_HOLDS = 16,
	PAUSE_PER_LOSS = 64,
	LONGEST_PAUSE_HOLDS = 2048,
	MAX_FAILURES = 3,
};

static s64 holds(const struct ib_dim_adaptive *ctl, u32 count)
{
	return (s64)ctl->max_hold_ns * count;
}

/* A clock that jumps counts as no time backwards, and 4 s at most forwards. */
static void extend(struct ib_dim_interval *interval,
		   const struct ib_dim_sample *from,
		   const struct ib_dim_sample *to)
{
	interval->ns += clamp_t(s64, to->now_ns - from->now_ns, 0, U32_MAX);
	interval->idle_ns += to->idle_ns;
	interval->completions += to->totals.completions - from->totals.completions;
	interval->events += to->totals.events - from->totals.events;
	interval->sends += to->totals.sends - from->totals.sends;
	interval->recvs += to->totals.recvs - from->totals.recvs;
	interval->out_of_turn += to->totals.out_of_turn - from->totals.out_of_turn;
	if (!to->submitter_is_proxy &&
	    to->totals.submitter_sleeps != from->totals.submitter_sleeps)
		interval->submitter_slept = true;
}

static bool is_two_way(const struct ib_dim_interval *interval)
{
	return interval->sends > interval->recvs / 2 &&
	       interval->recvs > interval->sends / 2;
}

/* A request and its response make several completions, but one receive. */
static u32 requests(const struct ib_dim_interval *interval, bool two_way)
{
	return two_way ? interval->recvs : interval->completions;
}

static bool shows_overlap(const struct ib_dim_interval *interval, bool two_way)
{
	return (two_way && interval->out_of_turn) ||
	       requests(interval, two_way) > max(interval->events, 1U);
}

/*
 * Windows whose paces are far apart do not belong together. The slower one was
 * most likely preempted, and counting that would make any run look good.
 */
static void add_window_to_baseline(struct ib_dim_adaptive *ctl)
{
	struct ib_dim_interval *sum = &ctl->baseline, *window = &ctl->window;
	u64 window_ns = window->ns, expected_ns;
	bool halve;

	if (sum->completions) {
		expected_ns = mul_u64_u32_div(sum->ns, window->completions,
					      sum->completions);
		if (expected_ns > window_ns + window_ns / 2)
			sum->ns = mul_u64_u32_div(window_ns, sum->completions,
						  window->completions);
		else
			window_ns = min(window_ns, expected_ns + expected_ns / 4);
	}

	halve = sum->ns > holds(ctl, BASELINE_HOLDS);
	sum->ns = (sum->ns >> halve) + window_ns;
	sum->completions = (sum->completions >> halve) + window->completions;
	sum->events = (sum->events >> halve) + window->events;
	sum->sends = (sum->sends >> halve) + window->sends;
	sum->recvs = (sum->recvs >> halve) + window->recvs;
	sum->out_of_turn = (sum->out_of_turn >> halve) + window->out_of_turn;
}

static bool is_barred(const struct ib_dim_adaptive *ctl)
{
	return ctl->pause_left_ns && ctl->pause_is_firm;
}

static bool worth_trying(const struct ib_dim_adaptive *ctl, bool two_way)
{
	u32 neighbours_run = ctl->last.neighbours_run;

	if (is_barred(ctl))
		return false;
	if (shows_overlap(&ctl->baseline, two_way))
		return true;
	if (neighbours_run && neighbours_run != ctl->neighbours_run)
		return true;
	if (ctl->pause_left_ns)
		return false;
	return neighbours_run || (ctl->window.sends && !ctl->window.submitter_slept);
}

static void consider_run(struct ib_dim_adaptive *ctl)
{
	const struct ib_dim_interval *baseline = &ctl->baseline;
	bool two_way = is_two_way(baseline);
	u64 gap_ns, pace_ns;

	gap_ns = div_u64(baseline->ns, max(requests(baseline, two_way), 1U));
	if (gap_ns > ctl->max_hold_ns / 2 || !worth_trying(ctl, two_way))
		return;

	pace_ns = div_u64(baseline->ns, max(baseline->completions, 1U));
	ctl->pace_ns = pace_ns - pace_ns / MARGIN_SHARE;
	ctl->gap_ns = gap_ns;
	ctl->hold_ns = clamp_t(u64, gap_ns * FIRST_HOLD_GAPS, 1, ctl->max_hold_ns);
	ctl->two_way = two_way;
	ctl->neighbours_run = ctl->last.neighbours_run;
	ctl->credit_ns = 0;
	ctl->refund_ns = 0;
	ctl->misses = MAX_MISSES - 1;
	ctl->rounds = 0;
	ctl->baseline = (struct ib_dim_interval) {};
}

static void rest(struct ib_dim_adaptive *ctl)
{
	struct ib_dim_interval *window = &ctl->window;

	if (window->completions < WINDOW_COMPLETIONS ||
	    window->ns < holds(ctl, WINDOW_HOLDS))
		return;

	ctl->pause_left_ns -= min(ctl->pause_left_ns, window->ns);
	if (window->idle_ns <= window->ns / IDLE_SHARE) {
		bool corroborated = ctl->baseline.completions;

		add_window_to_baseline(ctl);
		if (corroborated)
			consider_run(ctl);
	} else {
		/* A burst shows its overlap as it starts, in a mostly idle window. */
		ctl->baseline = (struct ib_dim_interval) {
			.out_of_turn = is_two_way(window) ? window->out_of_turn : 0,
		};
	}
	*window = (struct ib_dim_interval) {};
}

static void end_run(struct ib_dim_adaptive *ctl)
{
	bool lost = ctl->run && ctl->credit_ns < 0;
	s64 pause_ns = holds(ctl, PAUSE_HOLDS);

	if (ctl->rounds >= SHORT_RUN_ROUNDS || (ctl->run && !ctl->pause_is_firm))
		ctl->failures = 0;
	/* A long run's debt says that the load has changed, not that trying is dear. */
	if (ctl->rounds < SHORT_RUN_ROUNDS)
		pause_ns = max(pause_ns, -ctl->credit_ns * PAUSE_PER_LOSS);

	ctl->pause_left_ns = min(pause_ns << (2 * ctl->failures),
				 holds(ctl, LONGEST_PAUSE_HOLDS));
	ctl->pause_is_firm = lost || ctl->rounds == LONGEST_RUN_ROUNDS;
	ctl->failures = min(ctl->failures + 1, MAX_FAILURES);
	ctl->hold_ns = 0;
	ctl->run = 0;
}

static s64 overdraft_ns(const struct ib_dim_adaptive *ctl)
{
	return (s64)ctl->gap_ns * OVERDRAFT_GAPS +
	       (s64)ctl->hold_ns * OVERDRAFT_ROUNDS;
}

/*
 * A very slow round is a pause in the load, or preemption, and not our doing.
 *
 * Return: what the round added to the account.
 */
static s64 settle(struct ib_dim_adaptive *ctl, const struct ib_dim_interval *round)
{
	s64 saved_ns = (s64)round->completions * ctl->pace_ns - round->ns;

	saved_ns = max(saved_ns, -overdraft_ns(ctl) / 2);
	ctl->credit_ns = min(ctl->credit_ns + saved_ns, holds(ctl, SAVINGS_HOLDS));
	return saved_ns;
}

/* Beside a hog the CPU never idles, and only the debt shows a hold too long. */
static void steer(struct ib_dim_adaptive *ctl, const struct ib_dim_interval *round)
{
	u32 hold_ns = ctl->hold_ns;

	if (round->idle_ns)
		hold_ns -= min_t(u64, round->idle_ns, hold_ns / 2);
	else if (ctl->credit_ns < -overdraft_ns(ctl) / 2)
		hold_ns -= 2 * hold_ns / GROWTH_SHARE;
	else
		hold_ns += hold_ns / GROWTH_SHARE + 1;
	ctl->hold_ns = min(hold_ns, ctl->max_hold_ns);
}

static void run(struct ib_dim_adaptive *ctl, const struct ib_dim_interval *round)
{
	s64 saved_ns = settle(ctl, round);

	if (ctl->last.held_ns)
		steer(ctl, round);

	if (shows_overlap(round, ctl->two_way)) {
		ctl->misses = 0;
		ctl->refund_ns = 0;
		ctl->run = ctl->run ?: (u32)ctl->last.now_ns | 1;
	} else {
		ctl->misses++;
		/* If the load has merely stopped, this round delayed nothing. */
		if (saved_ns < 0 && !(ctl->last.held_ns && round->completions))
			ctl->refund_ns -= saved_ns;
	}

	if (ctl->misses == MAX_MISSES) {
		ctl->credit_ns += ctl->refund_ns;
		end_run(ctl);
	} else if (ctl->credit_ns < -overdraft_ns(ctl) ||
		   ++ctl->rounds == LONGEST_RUN_ROUNDS) {
		end_run(ctl);
	}
}

static void plan_next_sample(const struct ib_dim_adaptive *ctl,
			     struct ib_dim_decision *decision)
{
	if (ctl->hold_ns)
		decision->quiet_completions = 0;
	else if (ctl->baseline.completions >= STEADY_COMPLETIONS)
		decision->quiet_completions = STEADY_COMPLETIONS;
	else
		decision->quiet_completions = WINDOW_COMPLETIONS;
	decision->roused_completions = is_barred(ctl) ?
				       decision->quiet_completions :
				       WINDOW_COMPLETIONS;
}

void ib_dim_adaptive_start(struct ib_dim_adaptive *ctl, u32 max_hold_ns)
{
	*ctl = (struct ib_dim_adaptive) { .max_hold_ns = max_hold_ns };
}

void ib_dim_adaptive_decide(struct ib_dim_adaptive *ctl,
			    const struct ib_dim_sample *sample,
			    struct ib_dim_decision *decision)
{
	struct ib_dim_interval round = {};
	bool was_empty = false;

	if (ctl->primed)
		extend(ctl->hold_ns ? &round : &ctl->window, &ctl->last, sample);
	ctl->last = *sample;
	ctl->primed = true;

	if (ctl->hold_ns) {
		run(ctl, &round);
		was_empty = !round.completions;
	} else {
		rest(ctl);
	}

	decision->hold_ns = ctl->hold_ns;
	decision->hold_now = ctl->hold_ns && !was_empty;
	decision->run = ctl->run;
	plan_next_sample(ctl, decision);
}
