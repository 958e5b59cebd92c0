// SPDX-License-Identifier: GPL-2.0
#include <linux/limits.h>
#include <linux/math64.h>
#include <linux/minmax.h>

#include "adaptive.h"

enum {
	WINDOW_COMPLETIONS = 32,
	STEADY_COMPLETIONS = 256,
	WINDOW_HOLDS = 2,
	BASELINE_HOLDS = 64,
	FIRST_PAUSE_HOLDS = 16,
	IDLE_SHARE = 8,
	FIRST_BATCH = 3,
	MARGIN_SHARE = 32,
	OVERDRAFT_HOLDS = 4,
	SAVINGS_HOLDS = 16,
	MAX_MISSES = 2,
	PROVEN_ROUNDS = 64,
	LONGEST_RUN_ROUNDS = 4096,
	MAX_FAILURES = 3,
};

void ib_dim_adaptive_start(struct ib_dim_adaptive *ctl, u32 max_hold_ns)
{
	*ctl = (struct ib_dim_adaptive) { .max_hold_ns = max_hold_ns };
}

static s64 holds(const struct ib_dim_adaptive *ctl, u32 count)
{
	return (s64)ctl->max_hold_ns * count;
}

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

static u32 requests(const struct ib_dim_interval *interval, bool two_way)
{
	return two_way ? interval->recvs : interval->completions;
}

static bool shows_overlap(const struct ib_dim_interval *interval, bool two_way)
{
	return (two_way && interval->out_of_turn) ||
	       requests(interval, two_way) > max(interval->events, 1U);
}

static void add_to_baseline(struct ib_dim_adaptive *ctl)
{
	struct ib_dim_interval *sum = &ctl->baseline, *window = &ctl->window;
	bool decay = sum->ns > holds(ctl, BASELINE_HOLDS);

	sum->ns = (sum->ns >> decay) + window->ns;
	sum->completions = (sum->completions >> decay) + window->completions;
	sum->events = (sum->events >> decay) + window->events;
	sum->sends = (sum->sends >> decay) + window->sends;
	sum->recvs = (sum->recvs >> decay) + window->recvs;
	sum->out_of_turn = (sum->out_of_turn >> decay) + window->out_of_turn;
}

static bool worth_trying(struct ib_dim_adaptive *ctl, bool two_way)
{
	u32 neighbours_run = ctl->last.neighbours_run;
	const struct ib_dim_interval *window = &ctl->window;

	if (ctl->pause_left_ns && !ctl->pause_is_for_scouts)
		return false;
	if (shows_overlap(&ctl->baseline, two_way))
		return true;
	if (neighbours_run && neighbours_run != ctl->neighbours_run)
		return true;
	if (ctl->pause_left_ns)
		return false;
	return neighbours_run || (window->sends && !window->submitter_slept);
}

static void rest(struct ib_dim_adaptive *ctl)
{
	const struct ib_dim_interval *baseline = &ctl->baseline;
	struct ib_dim_interval *window = &ctl->window;
	u32 pace_ns, gap_ns;
	bool two_way;

	if (window->completions < WINDOW_COMPLETIONS ||
	    window->ns < holds(ctl, WINDOW_HOLDS))
		return;

	ctl->pause_left_ns -= min(ctl->pause_left_ns, window->ns);
	if (window->idle_ns > window->ns / IDLE_SHARE) {
		ctl->baseline = (struct ib_dim_interval) {
			.out_of_turn = is_two_way(window) ? window->out_of_turn : 0,
		};
		goto next_window;
	}

	add_to_baseline(ctl);
	two_way = is_two_way(baseline);
	pace_ns = div_u64(baseline->ns, baseline->completions);
	gap_ns = div_u64(baseline->ns, requests(baseline, two_way));
	if (gap_ns > ctl->max_hold_ns / 2 || !worth_trying(ctl, two_way))
		goto next_window;

	ctl->pace_ns = pace_ns - pace_ns / MARGIN_SHARE;
	ctl->hold_ns = clamp_t(u32, gap_ns * FIRST_BATCH, 1, ctl->max_hold_ns);
	ctl->two_way = two_way;
	ctl->neighbours_run = ctl->last.neighbours_run;
	ctl->credit_ns = 0;
	ctl->misses = MAX_MISSES - 1;
	ctl->rounds = 0;
	ctl->baseline = (struct ib_dim_interval) {};
next_window:
	*window = (struct ib_dim_interval) {};
}

static void end_run(struct ib_dim_adaptive *ctl)
{
	if (ctl->rounds >= PROVEN_ROUNDS || (ctl->run && ctl->pause_is_for_scouts))
		ctl->failures = 0;
	ctl->pause_is_for_scouts = !ctl->run || (ctl->misses && ctl->credit_ns >= 0);
	ctl->pause_left_ns = holds(ctl, FIRST_PAUSE_HOLDS) << (2 * ctl->failures);
	ctl->failures = min(ctl->failures + 1, MAX_FAILURES);
	ctl->hold_ns = 0;
	ctl->run = 0;
}

static void settle(struct ib_dim_adaptive *ctl, const struct ib_dim_interval *round)
{
	s64 saved_ns = (s64)round->completions * ctl->pace_ns - round->ns;

	ctl->credit_ns += max(saved_ns, -(s64)ctl->hold_ns);
	ctl->credit_ns = min(ctl->credit_ns, holds(ctl, SAVINGS_HOLDS));
}

static void steer(struct ib_dim_adaptive *ctl, const struct ib_dim_interval *round)
{
	u32 hold_ns = ctl->hold_ns;

	if (round->idle_ns)
		hold_ns -= min_t(u64, round->idle_ns, hold_ns / 2);
	else if (ctl->credit_ns < -holds(ctl, OVERDRAFT_HOLDS / 2))
		hold_ns -= hold_ns / 8;
	else
		hold_ns += hold_ns / 16 + 1;
	ctl->hold_ns = min(hold_ns, ctl->max_hold_ns);
}

static void run(struct ib_dim_adaptive *ctl, const struct ib_dim_interval *round)
{
	settle(ctl, round);
	if (ctl->last.held_ns)
		steer(ctl, round);

	if (shows_overlap(round, ctl->two_way)) {
		ctl->misses = 0;
		ctl->run = ctl->run ?: (u32)ctl->last.now_ns | 1;
	} else {
		ctl->misses++;
	}
	if (ctl->misses == MAX_MISSES ||
	    ctl->credit_ns < -holds(ctl, OVERDRAFT_HOLDS) ||
	    ++ctl->rounds == LONGEST_RUN_ROUNDS)
		end_run(ctl);
}

/* A load that has been steady for a while is looked at less often. */
static void plan_next_sample(const struct ib_dim_adaptive *ctl,
			     struct ib_dim_decision *decision)
{
	bool steady = ctl->baseline.completions >= STEADY_COMPLETIONS;
	bool barred = ctl->pause_left_ns && !ctl->pause_is_for_scouts;

	if (ctl->hold_ns)
		decision->quiet_completions = 0;
	else if (steady)
		decision->quiet_completions = STEADY_COMPLETIONS;
	else
		decision->quiet_completions = WINDOW_COMPLETIONS;
	decision->roused_completions = barred ? decision->quiet_completions :
						WINDOW_COMPLETIONS;
}

void ib_dim_adaptive_decide(struct ib_dim_adaptive *ctl,
			    const struct ib_dim_sample *sample,
			    struct ib_dim_decision *decision)
{
	struct ib_dim_interval round = {};
	bool polled_any = true;

	if (ctl->primed)
		extend(ctl->hold_ns ? &round : &ctl->window, &ctl->last, sample);
	ctl->last = *sample;
	ctl->primed = true;

	if (ctl->hold_ns) {
		run(ctl, &round);
		polled_any = round.completions;
	} else {
		rest(ctl);
	}

	decision->run = ctl->run;
	decision->hold_ns = ctl->hold_ns;
	decision->hold_now = ctl->hold_ns && polled_any;
	plan_next_sample(ctl, decision);
}
