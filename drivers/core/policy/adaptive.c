// SPDX-License-Identifier: GPL-2.0
/*
 * The adaptive policy. It spends a budget of latency to save CPU time, and
 * holds for longer only while that raises throughput.
 *
 * 1. At rest
 *
 * The CQ listens: it is armed only for marked messages, which spares the event
 * of each send's completion (see moderate/listen.c). If the budget's share of a
 * round trip spans two gaps between requests, each poll is also followed by a
 * hold of that length. Meanwhile windows measure the gap. The best of the last
 * few is the baseline, so chance alone will seldom beat it.
 *
 * 2. In a run
 *
 * A saturated submitter keeps only one or two requests on the wire, however deep
 * its queue, so only a trial can tell whether it has work in hand. Each round
 * holds completions until a batch of requests has been posted, and the last of
 * those posts polls, with no interrupt. The timer is set for as long as the
 * baseline would have taken. If it cuts two rounds short, with just as many in flight
 * each time, the submitter has run out: a stall. The batch doubles up to the
 * first stall, shrinks at later ones, and otherwise creeps up.
 *
 * Each round is credited with what its requests would have taken at the
 * baseline, less what they took: at 15 us, 16 requests in 210 us save 30 us. The
 * run is lost when it is overdrawn, or holds lone requests, and each loss in a row
 * makes the next rest longer. It also ends now and then for a new baseline, and
 * for a waiter.
 *
 * 3. The other end
 *
 * Once a run has reached the largest batch, or saved enough to pay for a stall,
 * only each batch's last request is marked. A responder that listens then wakes
 * once a batch, and needs no run of its own. One whose peer marks nothing has runs
 * as above, ended by the timer.
 *
 * The ib_dim_measure and ib_dim_decide tracepoints show each step.
 */
#include <linux/limits.h>
#include <linux/math64.h>
#include <linux/minmax.h>

#include "adaptive.h"

/* "HOLDS" are multiples of the longest hold, and a "SHARE" of n is 1/n. */
enum {
	WINDOW_REQUESTS = 32,
	WINDOW_HOLDS = 2,
	BASELINE_WINDOWS = 4,
	/* The windows before those are a load's start, or a run's end. */
	FIRST_REST_WINDOWS = 6,
	REST_GROWTH = 4,
	LONGEST_REST_WINDOWS = 4096,
	/* After so long a silence, what comes next is another load. */
	BREAK_HOLDS = 512,

	/* Less gains nothing over listening. */
	SMALLEST_BATCH = 4,
	/* Short rounds further apart are chance, which a smaller batch would not cure. */
	CHANCE_ROUNDS = 8,
	/* A run must beat the baseline by this much to be worth its latency. */
	MARGIN_SHARE = 32,
	OVERDRAFT_GAPS = 8,
	/* Savings are capped, so that old gains cannot hide a new loss for long. */
	SAVINGS_HOLDS = 8,
	/* A first run is one such term, and later ones are several. */
	TERM_ROUNDS = 512,
	TERMS = 4,
};

struct progress {
	u32 begun;
	u32 ended;
};

static s64 holds(const struct ib_dim_adaptive *ctl, u32 count)
{
	return (s64)ctl->max_hold_ns * count;
}

/*
 * The requests since @from, counted as they begin and as they end. They differ where
 * a queue fills or drains. A responder has one count, and so has a one-way load.
 */
static struct progress progress_since(const struct ib_dim_sample *from,
				      const struct ib_dim_sample *to)
{
	u32 ended = to->recvs ? to->recvs - from->recvs : to->completions - from->completions;
	u32 begun = to->asks ? to->sends - from->sends : ended;

	return (struct progress) { begun, to->asks && !to->recvs ? begun : ended };
}

static void begin_rest(struct ib_dim_adaptive *ctl, u32 windows)
{
	ctl->batch = 0;
	ctl->windows_left = windows;
	ctl->baseline_ns = U32_MAX;
}

static void begin_new_load(struct ib_dim_adaptive *ctl)
{
	begin_rest(ctl, FIRST_REST_WINDOWS);
	ctl->next_rest_windows = FIRST_REST_WINDOWS;
	ctl->unbeaten_ns = 0;
	ctl->proven_batch = 0;
}

static void begin_run(struct ib_dim_adaptive *ctl, const struct ib_dim_sample *sample)
{
	ctl->opening = !ctl->proven_batch;
	ctl->batch = ctl->proven_batch ?: SMALLEST_BATCH;
	ctl->rounds = 0;
	ctl->short_round = 0;
	ctl->was_lone = true;
	if (ctl->opening) {
		ctl->credit_ns = 0;
		ctl->lent_ns = 0;
		ctl->loans = 0;
		ctl->marks_few = false;
		ctl->may_split = sample->asks;
	}
}

static void lose_run(struct ib_dim_adaptive *ctl)
{
	ctl->unbeaten_ns = ctl->baseline_ns;
	ctl->proven_batch = 0;
	ctl->next_rest_windows = min(ctl->next_rest_windows * REST_GROWTH, LONGEST_REST_WINDOWS);
	begin_rest(ctl, ctl->next_rest_windows);
}

static void win_run(struct ib_dim_adaptive *ctl)
{
	u32 batch = ctl->batch;

	begin_new_load(ctl);
	ctl->proven_batch = batch;
}

static bool may_run(const struct ib_dim_sample *sample)
{
	return !sample->urgent && !sample->has_waiter && !sample->follows_marks;
}

static void end_window(struct ib_dim_adaptive *ctl, const struct ib_dim_sample *sample,
		       u32 gap_ns)
{
	/* A load that stays much faster than the one that lost deserves its own trial. */
	if (max(gap_ns, ctl->gap_ns) < ctl->unbeaten_ns - ctl->unbeaten_ns / 4)
		begin_new_load(ctl);
	ctl->gap_ns = gap_ns;
	if (ctl->windows_left <= BASELINE_WINDOWS)
		ctl->baseline_ns = min(ctl->baseline_ns, gap_ns);
	if (--ctl->windows_left)
		return;

	if (may_run(sample) && ctl->baseline_ns <= ctl->max_hold_ns / (SMALLEST_BATCH - 1))
		begin_run(ctl, sample);
	else
		begin_new_load(ctl);
}

static bool was_cut_short(const struct ib_dim_adaptive *ctl, const struct ib_dim_sample *sample,
			  struct progress made)
{
	return sample->held_ns && !sample->filled && made.begun < ctl->batch;
}

static void steer(struct ib_dim_adaptive *ctl, const struct ib_dim_sample *sample,
		  struct progress made)
{
	s32 in_flight = sample->sends - ctl->from.recvs;
	bool is_short = was_cut_short(ctl, sample, made);
	bool stalled = is_short && ctl->short_round &&
		       ctl->rounds - ctl->short_round <= CHANCE_ROUNDS &&
		       (!sample->asks || !sample->recvs || in_flight == ctl->short_in_flight);
	u32 fits = ctl->max_hold_ns / ctl->baseline_ns, batch = ctl->batch;
	u32 queue = max(made.begun, made.ended);

	/* Posts come faster than the baseline's gap while nothing is being reaped. */
	if (sample->asks)
		fits = max_t(u64, fits, div_u64(holds(ctl, made.begun) * 7 / 8, sample->held_ns));

	if (stalled && ctl->opening) {
		/* Half of the queue gathers here and half at the peer, unless it is too short. */
		ctl->may_split &= queue / 2 > SMALLEST_BATCH;
		batch = ctl->may_split ? queue / 2 : queue * 3 / 4;
		ctl->opening = false;
	} else if (stalled) {
		batch = batch * 7 / 8;
	} else if (ctl->opening && !is_short) {
		batch = min(2 * batch, fits);
	} else if (!(ctl->rounds % TERM_ROUNDS)) {
		batch = min(batch + batch / 8 + 1, fits);
	}
	/* The gain may need the peer's batching too, so the largest batch gets an advance. */
	if (ctl->batch >= fits && ctl->credit_ns >= 0 && ctl->may_split && !ctl->marks_few) {
		ctl->credit_ns += ctl->baseline_ns * OVERDRAFT_GAPS;
		ctl->marks_few = true;
	}
	ctl->batch = max_t(u32, batch, SMALLEST_BATCH);
	if (is_short) {
		ctl->short_in_flight = in_flight;
		ctl->short_round = ctl->rounds;
	}
}

static void end_round(struct ib_dim_adaptive *ctl, const struct ib_dim_sample *sample,
		      struct progress made, s64 took_ns)
{
	s64 gap_ns = ctl->baseline_ns - ctl->baseline_ns / MARGIN_SHARE;
	s64 saved_ns = ((s64)made.begun + made.ended) * gap_ns / 2 - took_ns;
	bool is_lone = sample->held_ns && made.begun == 1 && made.ended == 1;

	/* What a round loses beyond the longest hold is preemption, or think time. */
	saved_ns = max(saved_ns, -holds(ctl, 1));
	ctl->credit_ns = min(ctl->credit_ns + saved_ns, holds(ctl, SAVINGS_HOLDS));
	/* It takes two short rounds to find the limit, and what they lose is only lent. */
	if (ctl->opening && ctl->batch > SMALLEST_BATCH && was_cut_short(ctl, sample, made) &&
	    ctl->loans++ < 2)
		ctl->lent_ns -= min(saved_ns, 0LL);
	ctl->lent_ns = min(ctl->lent_ns, max(-ctl->credit_ns, 0));
	ctl->rounds++;
	if (sample->held_ns)
		steer(ctl, sample, made);
	ctl->marks_few |= ctl->may_split && ctl->credit_ns >= holds(ctl, 1);

	if (!may_run(sample))
		begin_new_load(ctl);
	else if ((is_lone && ctl->was_lone) ||
		 ctl->credit_ns + ctl->lent_ns < -gap_ns * OVERDRAFT_GAPS)
		lose_run(ctl);
	else if (ctl->rounds == (ctl->proven_batch ? TERMS : 1) * TERM_ROUNDS)
		win_run(ctl);
	ctl->was_lone = is_lone;
}

static void learn(struct ib_dim_adaptive *ctl, const struct ib_dim_sample *sample)
{
	s64 took_ns = max_t(s64, sample->now_ns - ctl->from.now_ns, 0);
	struct progress made = progress_since(&ctl->from, sample);
	u32 requests = min(made.begun, made.ended);

	if (took_ns > holds(ctl, BREAK_HOLDS) || sample->asks != ctl->from.asks) {
		ctl->gap_ns = U32_MAX;
		begin_new_load(ctl);
	} else if (ctl->batch) {
		end_round(ctl, sample, made, took_ns);
	} else if (requests >= WINDOW_REQUESTS * 3 / 4 && took_ns >= holds(ctl, WINDOW_HOLDS)) {
		end_window(ctl, sample, max_t(u64, div_u64(took_ns, requests), 1));
	} else {
		return;
	}
	ctl->from = *sample;
}

static void decide_at_rest(const struct ib_dim_adaptive *ctl, const struct ib_dim_sample *sample,
			   struct ib_dim_decision *decision)
{
	u32 allowed_ns = min(sample->round_trip_ns / 100 * ctl->budget_percent, ctl->max_hold_ns);

	/* Between rarer requests, the timer behind a listening CQ would cost an interrupt. */
	decision->may_listen = ctl->budget_percent && sample->recvs && !sample->urgent &&
			       ctl->gap_ns < ctl->max_hold_ns * 3 / 4;
	if (allowed_ns / 2 >= ctl->gap_ns && !sample->urgent)
		decision->hold_ns = allowed_ns;
	else
		decision->quiet_completions = WINDOW_REQUESTS;
}

void ib_dim_adaptive_start(struct ib_dim_adaptive *ctl, u32 max_hold_ns, u32 budget_percent)
{
	*ctl = (struct ib_dim_adaptive) {
		.max_hold_ns = max_hold_ns,
		.budget_percent = budget_percent,
		.gap_ns = U32_MAX,
	};
	begin_new_load(ctl);
}

void ib_dim_adaptive_decide(struct ib_dim_adaptive *ctl,
			    const struct ib_dim_sample *sample,
			    struct ib_dim_decision *decision)
{
	learn(ctl, sample);

	*decision = (struct ib_dim_decision) {};
	if (ctl->batch) {
		decision->hold_ns = min((s64)ctl->batch * ctl->baseline_ns, holds(ctl, 1));
		decision->count = ctl->batch;
		decision->marks_few = ctl->marks_few;
	} else {
		decide_at_rest(ctl, sample, decision);
	}
	/* After an empty poll the load may have stopped, so wait for an event. */
	decision->hold_now = decision->hold_ns && sample->completions != ctl->completions;
	ctl->completions = sample->completions;
}
