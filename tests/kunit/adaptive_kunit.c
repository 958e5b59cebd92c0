// SPDX-License-Identifier: GPL-2.0
/*
 * The adaptive policy against load_model.h. Each case runs on CPUs of three
 * speeds, under the same limit.
 */
#include <kunit/test.h>
#include <linux/prandom.h>

#include "../../drivers/core/policy/adaptive.c"
#include "load_model.h"

#define REQUESTS 40000
#define BUDGET_PERCENT 5

static const u32 request_costs_ns[] = { 1000, 4000, 16000 };

static void describe_speed(const u32 *request_ns, char *text)
{
	snprintf(text, KUNIT_PARAM_DESC_SIZE, "%u ns a request", *request_ns);
}

KUNIT_ARRAY_PARAM(speeds, request_costs_ns, describe_speed);

static struct model *start(struct kunit *test, u32 depth)
{
	model_start(test->priv, *(const u32 *)test->param_value, depth, BUDGET_PERCENT);
	return test->priv;
}

/* Return: the throughput, in percent of the same load's without holds. */
static u32 run_against_stock(struct kunit *test, struct model *model)
{
	struct model *stock = kunit_kmalloc(test, sizeof(*stock), GFP_KERNEL);
	u32 percent;

	KUNIT_ASSERT_NOT_NULL(test, stock);
	*stock = *model;
	stock->unmoderated = true;
	model_run(stock, REQUESTS);
	model_run(model, REQUESTS);
	percent = div64_u64(100 * stock->took_ns, model->took_ns);
	kunit_kfree(test, stock);
	return percent;
}

/* Unmoderated, two requests share an event, so about 15% is all that there is to gain. */
static void deep_load_gains(struct kunit *test)
{
	struct model *model = start(test, 512);

	KUNIT_EXPECT_GE(test, run_against_stock(test, model), 111);
	KUNIT_EXPECT_GT(test, model->held_requests, REQUESTS * 3 / 4);
	KUNIT_EXPECT_LE(test, model->longest_hold_ns, MODEL_LIMIT_NS);
}

static void batch_leaves_the_submitter_work(struct kunit *test)
{
	struct model *model = start(test, 8);

	KUNIT_EXPECT_GE(test, run_against_stock(test, model), 110);
	KUNIT_EXPECT_LE(test, model->ctl.batch ?: model->ctl.proven_batch, 8);
}

static void depth_1_is_seldom_tried(struct kunit *test)
{
	struct model *model = start(test, 1);

	KUNIT_EXPECT_GE(test, run_against_stock(test, model), 99);
	KUNIT_EXPECT_LT(test, model->held_requests, REQUESTS / 1000);
}

/* They keep posting through a hold, as a deep load does, but no faster for it. */
static void open_loops_are_seldom_held(struct kunit *test)
{
	struct model *model;
	int random;

	for (random = 0; random < 2; random++) {
		model = start(test, 64);
		model->arrival_gap_ns = 4 * model->post_ns;
		model->random_arrivals = random;
		model_run(model, 10 * REQUESTS);
		KUNIT_EXPECT_LT(test, model->held_requests, REQUESTS / 10);
	}
}

static void holds_stop_when_the_load_drops(struct kunit *test)
{
	struct model *model = start(test, 512);

	do
		model_run(model, 1000);
	while (!model->decision.marks_few && model->sample.recvs < REQUESTS);
	KUNIT_ASSERT_TRUE(test, model->decision.marks_few);

	model->depth = 1;
	model_run(model, model->sample.sends - model->sample.recvs);
	model_run(model, 100);
	KUNIT_EXPECT_LE(test, model->holds, 3);
}

static void a_rise_ends_a_long_rest(struct kunit *test)
{
	struct model *model = start(test, 1);

	model->round_trip_ns = 2 * model->post_ns;
	model_run(model, 4 * REQUESTS);
	KUNIT_ASSERT_GT(test, model->ctl.next_rest_windows, 100);

	model->depth = 512;
	model_run(model, 16 * max(2 * MODEL_LIMIT_NS / model->post_ns, 32U));
	KUNIT_EXPECT_GE(test, model->ctl.batch, 2);
}

static void run_on_a_slow_disk(struct model *model, u32 round_trip_ns)
{
	model->round_trip_ns = round_trip_ns;
	model->sample.round_trip_ns = round_trip_ns;
	model->arrival_gap_ns = 4 * model->post_ns;
	model->sample.has_waiter = true;
	model_run(model, REQUESTS);
}

static void budget_buys_holds_on_a_slow_disk(struct kunit *test)
{
	struct model *model = start(test, MODEL_MAX_DEPTH);
	u32 round_trip_ns = 400 * model->post_ns;

	run_on_a_slow_disk(model, round_trip_ns);
	KUNIT_EXPECT_LT(test, model->events + model->holds, REQUESTS / 4);
	KUNIT_EXPECT_EQ(test, model->longest_hold_ns, round_trip_ns / 100 * BUDGET_PERCENT);

	model = start(test, MODEL_MAX_DEPTH);
	model->ctl.budget_percent = 0;
	run_on_a_slow_disk(model, round_trip_ns);
	KUNIT_EXPECT_EQ(test, model->holds, 0);
	KUNIT_EXPECT_FALSE(test, model->decision.may_listen);
}

static void some_must_not_wait(struct kunit *test)
{
	struct model *model = test->priv;
	bool *reasons[] = { &model->sample.urgent, &model->sample.has_waiter,
			    &model->sample.follows_marks };
	int i;

	for (i = 0; i < ARRAY_SIZE(reasons); i++) {
		start(test, 512);
		model_run(model, REQUESTS / 4);
		KUNIT_ASSERT_GT(test, model->holds, 10);
		*reasons[i] = true;
		model_run(model, REQUESTS / 4);
		KUNIT_EXPECT_LE(test, model->holds, 1);
		KUNIT_EXPECT_EQ(test, model->decision.may_listen, !model->sample.urgent);
	}
}

static void no_closed_loop_loses(struct kunit *test)
{
	struct rnd_state random;
	struct model *model;
	int i;

	prandom_seed_state(&random, 1);
	for (i = 0; i < 12; i++) {
		model = start(test, 1 + prandom_u32_state(&random) % (2 << i % 6));
		model->round_trip_ns = prandom_u32_state(&random) % (40 * model->post_ns);
		model->event_ns = prandom_u32_state(&random) % model->post_ns;
		KUNIT_EXPECT_GE_MSG(test, run_against_stock(test, model), 98,
				    "depth %u, round trip %u ns, event %u ns",
				    model->depth, model->round_trip_ns, model->event_ns);
	}
}

static int model_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct model), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static struct kunit_case adaptive_cases[] = {
	KUNIT_CASE_PARAM(deep_load_gains, speeds_gen_params),
	KUNIT_CASE_PARAM(batch_leaves_the_submitter_work, speeds_gen_params),
	KUNIT_CASE_PARAM(depth_1_is_seldom_tried, speeds_gen_params),
	KUNIT_CASE_PARAM(open_loops_are_seldom_held, speeds_gen_params),
	KUNIT_CASE_PARAM(holds_stop_when_the_load_drops, speeds_gen_params),
	KUNIT_CASE_PARAM(a_rise_ends_a_long_rest, speeds_gen_params),
	KUNIT_CASE_PARAM(budget_buys_holds_on_a_slow_disk, speeds_gen_params),
	KUNIT_CASE_PARAM(some_must_not_wait, speeds_gen_params),
	KUNIT_CASE_PARAM(no_closed_loop_loses, speeds_gen_params),
	{}
};

static struct kunit_suite adaptive_suite = {
	.name = "ib_dim_adaptive",
	.init = model_init,
	.test_cases = adaptive_cases,
};

kunit_test_suite(adaptive_suite);

MODULE_DESCRIPTION("Tests of ib_dim's adaptive policy");
MODULE_LICENSE("GPL");
