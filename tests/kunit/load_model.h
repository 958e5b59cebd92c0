/* SPDX-License-Identifier: GPL-2.0 */
/* A closed-loop load on one CPU, which plays rounds through the adaptive policy. */
#ifndef LOAD_MODEL_H
#define LOAD_MODEL_H

#include <kunit/test.h>

#include "../../drivers/core/policy/adaptive.h"

/* In units of the model's tick, which is what the speeds scale. */
enum {
	WORK_TICKS = 20,	/* CPU time for a request, without its events */
	EVENT_TICKS = 15,
	LIMIT_TICKS = 200,
	MSEC_TICKS = 1000,
	SLICE_TICKS = 3000,
};

struct load {
	u32 depth;
	u32 link_ticks;
	u32 think_ticks;	/* between requests, with the CPU free */
	u32 turn_ticks;		/* after which another task takes a slice, or 0 */
	u32 extra_ticks;	/* for each request, beyond the usual work */
	bool yields;		/* so that each hold costs it a slice */
	bool hog;		/* takes whatever time the load leaves */
	bool lockstep;		/* unmoderated, it shows no overlap */
	bool never_sleeps;
};

struct tally {
	u64 ticks;
	u32 requests;
	u32 held_requests;
	u32 holds;
};

struct model {
	struct kunit *test;
	u32 tick_ns;
	bool clock_frozen;
	u64 report_at;
	u32 turn_used_ticks;
	struct ib_dim_adaptive ctl;
	struct ib_dim_sample sample;
	struct ib_dim_decision decision;
};

static int model_init(struct kunit *test)
{
	struct model *model = kunit_kzalloc(test, sizeof(*model), GFP_KERNEL);

	if (!model)
		return -ENOMEM;
	model->test = test;
	model->tick_ns = *(const u32 *)test->param_value;
	ib_dim_adaptive_start(&model->ctl, LIMIT_TICKS * model->tick_ns);
	model->sample.waiter_cycle_ns = U32_MAX;
	test->priv = model;
	return 0;
}

static void consult(struct model *model)
{
	struct ib_dim_decision *decision = &model->decision;

	ib_dim_adaptive_decide(&model->ctl, &model->sample, decision);
	KUNIT_ASSERT_LE(model->test, decision->hold_ns, LIMIT_TICKS * model->tick_ns);
	KUNIT_ASSERT_TRUE(model->test, decision->hold_ns || !decision->hold_now);
	model->report_at = model->sample.totals.completions +
			   decision->quiet_completions;
	model->sample.idle_ns = 0;
	model->sample.held_ns = 0;
}

static void pass_time(struct model *model, u64 ticks, u64 idle_ticks)
{
	if (!model->clock_frozen)
		model->sample.now_ns += ticks * model->tick_ns;
	model->sample.idle_ns = min_t(u64, U32_MAX, model->sample.idle_ns +
						    idle_ticks * model->tick_ns);
}

static u32 unmoderated_ticks(const struct load *load)
{
	u32 busy = WORK_TICKS + load->extra_ticks + EVENT_TICKS;

	return max(busy, (busy + load->link_ticks) / load->depth) + load->think_ticks;
}

/* One poll round: a single request after an event, or what a hold gathered. */
static void play_round(struct model *model, const struct load *load,
		       struct tally *tally)
{
	struct ib_dim_counters *totals = &model->sample.totals;
	u32 requests = 1, ticks = unmoderated_ticks(load), busy;
	u32 work = WORK_TICKS + load->extra_ticks;
	bool overlap = load->depth > 1 && !load->lockstep;

	if (model->decision.hold_now) {
		ticks = DIV_ROUND_UP(model->decision.hold_ns, model->tick_ns);
		requests = clamp(ticks / (work + load->think_ticks), 1U, load->depth);
		ticks = max(ticks, requests * work + load->link_ticks * requests / load->depth) +
			EVENT_TICKS;
		overlap = requests > 1;
		model->sample.held_ns = model->decision.hold_ns;
		model->decision.hold_now = false;
		tally->held_requests += requests;
		tally->holds++;
	} else {
		totals->events += 2;
	}

	model->turn_used_ticks += ticks;
	if ((load->turn_ticks && model->turn_used_ticks >= load->turn_ticks) ||
	    (load->yields && model->sample.held_ns)) {
		model->turn_used_ticks = 0;
		ticks += SLICE_TICKS;
	}

	busy = requests * work + EVENT_TICKS;
	/* A load with requests to spare fills the rest of a hold with the next. */
	if (load->hog || (model->sample.held_ns && requests < load->depth))
		busy = ticks;
	pass_time(model, ticks, ticks - busy);
	totals->completions += 2 * requests;
	totals->sends += requests;
	totals->recvs += requests;
	totals->out_of_turn += overlap;
	totals->submitter_sleeps += !load->never_sleeps && requests == load->depth;
	tally->ticks += ticks;
	tally->requests += requests;

	if ((s64)(totals->completions - model->report_at) >= 0)
		consult(model);
}

static struct tally play(struct model *model, const struct load *load, u32 msecs)
{
	struct tally tally = {};

	while (tally.ticks < (u64)msecs * MSEC_TICKS)
		play_round(model, load, &tally);
	return tally;
}

static void play_until_held(struct model *model, const struct load *load)
{
	struct tally tally = {};

	while (!model->decision.hold_now) {
		KUNIT_ASSERT_LE(model->test, tally.ticks, 1000 * MSEC_TICKS);
		play_round(model, load, &tally);
	}
}

static void idle_for(struct model *model, u64 msecs)
{
	pass_time(model, msecs * MSEC_TICKS, msecs * MSEC_TICKS);
}

/* A round of that many send completions and requests, after a hold or an event. */
static void play_poll(struct model *model, u32 sent, u32 requests, u32 ticks)
{
	struct ib_dim_counters *totals = &model->sample.totals;

	pass_time(model, ticks, 0);
	if (model->decision.hold_now)
		model->sample.held_ns = model->decision.hold_ns;
	else
		totals->events++;
	totals->completions += sent + requests;
	totals->sends += requests;
	totals->recvs += requests;
	consult(model);
}

/* Throughput, in thousandths of the unmoderated load's. */
static u32 speed(struct model *model, const struct load *load, u32 msecs)
{
	struct tally tally = play(model, load, msecs);
	u64 ticks = (u64)tally.requests * unmoderated_ticks(load);

	if (load->turn_ticks)
		ticks += div_u64(ticks * SLICE_TICKS, load->turn_ticks);
	return div64_u64(1000 * ticks, tally.ticks);
}

#endif /* LOAD_MODEL_H */
