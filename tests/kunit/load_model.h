/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU that submits requests and reaps their answers, under the adaptive policy. */
#ifndef LOAD_MODEL_H
#define LOAD_MODEL_H

#define MODEL_LIMIT_NS 200000
#define MODEL_MAX_DEPTH 1024

struct model {
	/* The load. The first three are CPU time. */
	u32 post_ns;
	u32 reap_ns;
	u32 event_ns;
	u32 round_trip_ns;
	u32 depth;
	u32 arrival_gap_ns;	/* 0 for a closed loop */
	bool random_arrivals;
	bool unmoderated;

	struct ib_dim_adaptive ctl;
	struct ib_dim_sample sample;
	struct ib_dim_decision decision;
	u64 sample_at;
	u64 next_arrival_ns;
	u64 answered_ns[MODEL_MAX_DEPTH];
	struct rnd_state random;

	/* Of the last model_run(). */
	u64 took_ns;
	u32 holds;
	u32 held_requests;
	u32 longest_hold_ns;
	u32 events;
};

static u64 model_next_post_ns(const struct model *model)
{
	if (model->sample.sends - model->sample.recvs >= model->depth)
		return U64_MAX;
	return max(model->sample.now_ns, model->next_arrival_ns);
}

static u64 model_next_answer_ns(const struct model *model)
{
	if (model->sample.sends == model->sample.recvs)
		return U64_MAX;
	return model->answered_ns[model->sample.recvs % MODEL_MAX_DEPTH];
}

/* A geometric number of sixteenths is close enough to an exponential gap. */
static u32 model_arrival_gap_ns(struct model *model)
{
	u32 sixteenths = 1;

	if (!model->random_arrivals)
		return model->arrival_gap_ns;
	while (prandom_u32_state(&model->random) % 16)
		sixteenths++;
	return model->arrival_gap_ns / 16 * sixteenths;
}

static void model_post(struct model *model)
{
	struct ib_dim_sample *sample = &model->sample;

	sample->now_ns = model_next_post_ns(model) + model->post_ns;
	model->answered_ns[sample->sends++ % MODEL_MAX_DEPTH] =
		sample->now_ns + model->round_trip_ns;
	model->next_arrival_ns += model_arrival_gap_ns(model);
}

static void model_await_event(struct model *model)
{
	while (model_next_post_ns(model) < model_next_answer_ns(model))
		model_post(model);
	model->sample.now_ns = max(model->sample.now_ns, model_next_answer_ns(model)) +
			       model->event_ns;
	model->events++;
}

static void model_hold(struct model *model)
{
	struct ib_dim_sample *sample = &model->sample;
	u64 began_ns = sample->now_ns, ends_ns = began_ns + model->decision.hold_ns;
	u32 posts = 0;

	sample->filled = false;
	while (!sample->filled && model_next_post_ns(model) < ends_ns) {
		model_post(model);
		sample->filled = ++posts == model->decision.count;
	}
	if (!sample->filled)
		sample->now_ns = max(sample->now_ns, ends_ns) + model->event_ns;
	sample->held_ns = sample->now_ns - began_ns;
	model->longest_hold_ns = max(model->longest_hold_ns, model->decision.hold_ns);
	model->holds++;
}

static void model_round(struct model *model)
{
	struct ib_dim_sample *sample = &model->sample;
	u64 polled_ns;

	sample->held_ns = 0;
	if (model->decision.hold_now && !model->unmoderated)
		model_hold(model);
	else
		model_await_event(model);

	for (polled_ns = sample->now_ns; model_next_answer_ns(model) <= polled_ns;) {
		sample->now_ns += model->reap_ns;
		sample->recvs++;
		sample->completions++;
		model->held_requests += !!sample->held_ns;
	}
	if (sample->completions >= model->sample_at) {
		ib_dim_adaptive_decide(&model->ctl, sample, &model->decision);
		model->sample_at = sample->completions + model->decision.quiet_completions;
	}
}

/* Until so many more requests have been answered. */
static void model_run(struct model *model, u32 requests)
{
	u64 began_ns = model->sample.now_ns, until = model->sample.completions + requests;

	model->holds = 0;
	model->held_requests = 0;
	model->longest_hold_ns = 0;
	model->events = 0;
	model->next_arrival_ns = began_ns;
	while (model->sample.completions < until)
		model_round(model);
	model->took_ns = model->sample.now_ns - began_ns;
}

/* A request costs @request_ns of CPU time, of which its event is a quarter. */
static void model_start(struct model *model, u32 request_ns, u32 depth, u32 budget_percent)
{
	memset(model, 0, sizeof(*model));
	model->post_ns = request_ns / 2;
	model->reap_ns = request_ns / 4;
	model->event_ns = request_ns / 4;
	model->round_trip_ns = request_ns / 4;
	model->depth = depth;
	model->sample.asks = true;
	prandom_seed_state(&model->random, request_ns + depth);
	ib_dim_adaptive_start(&model->ctl, MODEL_LIMIT_NS, budget_percent);
}

#endif /* LOAD_MODEL_H */
