// SPDX-License-Identifier: GPL-2.0
/*
 * The adaptive policy against load_model.h. Every case runs at three speeds,
 * with all times and the limit scaled alike.
 */
#include <kunit/test.h>
#include <linux/prandom.h>

#include "../../drivers/core/policy/adaptive.c"
#include "../../drivers/core/policy/baseline.c"
#include "load_model.h"

static const u32 tick_lengths_ns[] = { 100, 1000, 10000 };

static void describe_speed(const u32 *tick_ns, char *text)
{
	snprintf(text, KUNIT_PARAM_DESC_SIZE, "tick of %u ns", *tick_ns);
}

KUNIT_ARRAY_PARAM(speeds, tick_lengths_ns, describe_speed);

static const struct load deep = { .depth = 64, .link_ticks = 6 };
static const struct load single = { .depth = 1, .link_ticks = 1 };

/* The longest hold gives 10 requests in 215 ticks, against 350: 1627. */
#define NINE_TENTHS_OF_THE_GAIN 1565

static void deep_load_gains_within_5_msecs(struct kunit *test)
{
	play(test->priv, &deep, 5);
	KUNIT_EXPECT_GE(test, speed(test->priv, &deep, 2), NINE_TENTHS_OF_THE_GAIN);
}

static void deep_load_keeps_its_gain_across_new_baselines(struct kunit *test)
{
	struct tally tally = play(test->priv, &deep, 2000);

	KUNIT_EXPECT_GT(test, tally.requests - tally.held_requests, 100);
	KUNIT_EXPECT_GT(test, tally.held_requests, tally.requests / 100 * 99);
}

static void lockstep_is_found_by_a_scout(struct kunit *test)
{
	struct load hidden = { .depth = 64, .lockstep = true };

	play(test->priv, &hidden, 5);
	KUNIT_EXPECT_GE(test, speed(test->priv, &hidden, 20), NINE_TENTHS_OF_THE_GAIN);
}

static void one_sleep_does_not_put_a_scout_off(struct kunit *test)
{
	struct load hidden = { .depth = 64, .lockstep = true };

	play(test->priv, &single, 2);
	play(test->priv, &hidden, 20);
	KUNIT_EXPECT_GE(test, speed(test->priv, &hidden, 2), NINE_TENTHS_OF_THE_GAIN);
}

static void depth_1_is_never_held(struct kunit *test)
{
	struct load far = { .depth = 1, .link_ticks = 80, .never_sleeps = true };
	struct load beside_hog = { .depth = 1, .link_ticks = 6, .hog = true };

	KUNIT_EXPECT_EQ(test, play(test->priv, &single, 100).holds, 0);
	KUNIT_EXPECT_EQ(test, play(test->priv, &beside_hog, 100).holds, 0);
	KUNIT_EXPECT_EQ(test, play(test->priv, &far, 100).holds, 0);
}

static void scouts_of_a_spinning_submitter_are_rare(struct kunit *test)
{
	struct load spinning = { .depth = 1, .never_sleeps = true };
	struct tally tally = play(test->priv, &spinning, 1000);

	KUNIT_EXPECT_GT(test, tally.holds, 0);
	KUNIT_EXPECT_LT(test, tally.holds, tally.requests / 2000);
}

static void load_with_cpu_to_spare_is_never_held(struct kunit *test)
{
	struct load light = { .depth = 32, .think_ticks = 20 };

	KUNIT_EXPECT_EQ(test, play(test->priv, &light, 100).holds, 0);
}

static void no_depth_loses_beside_a_hog(struct kunit *test)
{
	static const u32 links[] = { 6, 80, 160 };
	struct load load = { .hog = true };
	int i;

	for (i = 0; i < ARRAY_SIZE(links); i++) {
		load.link_ticks = links[i];
		for (load.depth = 2; load.depth <= 16; load.depth *= 2)
			KUNIT_EXPECT_GE_MSG(test, speed(test->priv, &load, 300), 985,
					    "depth %u, link %u", load.depth, links[i]);
	}
}

static void drop_to_depth_1_holds_two_requests_at_most(struct kunit *test)
{
	KUNIT_EXPECT_GT(test, play(test->priv, &deep, 50).holds, 100);
	KUNIT_EXPECT_LE(test, play(test->priv, &single, 100).held_requests, 2);
	play(test->priv, &deep, 10);
	KUNIT_EXPECT_GE(test, speed(test->priv, &deep, 2), NINE_TENTHS_OF_THE_GAIN);
}

static void responder_joins_a_neighbour_and_gives_up(struct kunit *test)
{
	struct model *model = test->priv;

	KUNIT_EXPECT_EQ(test, play(model, &single, 5).holds, 0);
	model->sample.neighbours_run = 7;
	KUNIT_EXPECT_GE(test, play(model, &single, 6).holds, 1);
	play(model, &single, 100);
	KUNIT_EXPECT_LE(test, play(model, &single, 1000).holds, 5);
}

static void run_that_begins_as_a_burst_ends_goes_on(struct kunit *test)
{
	struct model *model = test->priv;

	model->sample.neighbours_run = 7;
	play_until_held(model, &single);
	play_poll(model, 1, 0, LIMIT_TICKS / 2);
	play_poll(model, 0, 0, LIMIT_TICKS / 2);
	play_poll(model, 0, 1, WORK_TICKS);
	KUNIT_EXPECT_TRUE(test, model->decision.hold_now);
}

static void neighbours_run_does_not_lower_the_bar(struct kunit *test)
{
	struct load slowed = { .depth = 1, .link_ticks = 1, .extra_ticks = 6 };
	struct model *model = test->priv;
	u64 pace_ns;

	play(model, &single, 10);
	pace_ns = ib_dim_baseline_pace_ns(&model->ctl.baseline);
	model->sample.neighbours_run = 7;
	play(model, &slowed, 100);
	KUNIT_EXPECT_LE(test, ib_dim_baseline_pace_ns(&model->ctl.baseline),
			pace_ns + pace_ns / 20);
}

static void much_slower_load_is_learnt_beside_a_run(struct kunit *test)
{
	struct load large = { .depth = 64, .extra_ticks = 45, .lockstep = true };
	struct model *model = test->priv;

	play(model, &single, 10);
	model->sample.neighbours_run = 7;
	KUNIT_EXPECT_GT(test, play(model, &large, 40).holds, 50);
}

static void new_load_inherits_no_pause(struct kunit *test)
{
	struct model *model = test->priv;

	play_until_held(model, &deep);
	idle_for(model, 1000);
	play_poll(model, 0, 1, WORK_TICKS);
	play(model, &deep, 5);
	KUNIT_EXPECT_GE(test, speed(model, &deep, 2), NINE_TENTHS_OF_THE_GAIN);
}

static void burst_after_a_long_idle_gains(struct kunit *test)
{
	play(test->priv, &deep, 20);
	idle_for(test->priv, 3600000);
	play(test->priv, &deep, 5);
	KUNIT_EXPECT_GE(test, speed(test->priv, &deep, 2), NINE_TENTHS_OF_THE_GAIN);
}

static void empty_polls_arm_and_end_the_run(struct kunit *test)
{
	struct model *model = test->priv;
	int polls;

	play(model, &deep, 20);
	for (polls = 0; polls < 100; polls++) {
		pass_time(model, LIMIT_TICKS, 0);
		consult(model);
		KUNIT_EXPECT_FALSE(test, model->decision.hold_now);
	}
	KUNIT_EXPECT_EQ(test, model->decision.hold_ns, 0);
}

static void preemption_costs_a_run_nothing(struct kunit *test)
{
	play(test->priv, &deep, 10);
	pass_time(test->priv, SLICE_TICKS, 0);
	play(test->priv, &deep, 1);
	KUNIT_EXPECT_GE(test, speed(test->priv, &deep, 2), NINE_TENTHS_OF_THE_GAIN);
}

static void preempted_baseline_does_not_excuse_a_loss(struct kunit *test)
{
	struct load shallow = { .depth = 2, .link_ticks = 30, .hog = true };
	int window;

	for (window = 0; window < 2; window++) {
		pass_time(test->priv, SLICE_TICKS, 0);
		play(test->priv, &single, 1);
	}
	KUNIT_EXPECT_GE(test, speed(test->priv, &shallow, 300), 985);
}

static void slow_start_does_not_excuse_a_loss_for_long(struct kunit *test)
{
	struct load starting = { .depth = 2, .link_ticks = 20, .extra_ticks = 30 };
	struct load shallow = { .depth = 2, .link_ticks = 20 };

	play_until_held(test->priv, &starting);
	play(test->priv, &shallow, 60);
	KUNIT_EXPECT_GE(test, speed(test->priv, &shallow, 100), 985);
}

/* As when a queue fills, and its first requests batch by themselves. */
static void baseline_too_fast_to_beat_is_soon_replaced(struct kunit *test)
{
	struct model *model = test->priv;
	struct load large = { .depth = 64, .extra_ticks = 20 };

	while (!model->decision.hold_ns)
		play(model, &deep, 1);
	play(model, &large, 15);
	KUNIT_EXPECT_GE(test, speed(model, &large, 2), 1200);
}

static void queue_that_is_filling_is_no_baseline(struct kunit *test)
{
	struct model *model = test->priv;
	struct ib_dim_counters *totals = &model->sample.totals;
	int windows;

	play(model, &single, 10);
	for (windows = 0; windows < 16; windows++) {
		pass_time(model, 32 * EVENT_TICKS, 0);
		totals->completions += 32;
		totals->events += 32;
		totals->sends += 32;
		consult(model);
		KUNIT_ASSERT_TRUE(test, !model->decision.hold_ns);
	}
	play(model, &deep, 3);
	KUNIT_EXPECT_GE(test, speed(model, &deep, 2), NINE_TENTHS_OF_THE_GAIN);
}

static void load_that_batches_by_itself_is_never_held(struct kunit *test)
{
	struct model *model = test->priv;
	struct ib_dim_counters *totals = &model->sample.totals;
	int polls;

	for (polls = 0; polls < 500; polls++) {
		pass_time(model, 10 * WORK_TICKS + EVENT_TICKS, 0);
		totals->events++;
		totals->completions += 10;
		consult(model);
		KUNIT_ASSERT_TRUE(test, !model->decision.hold_ns);
	}
}

static void shared_cpu_keeps_the_gain(struct kunit *test)
{
	struct load load = { .depth = 64, .hog = true, .turn_ticks = SLICE_TICKS };

	play(test->priv, &load, 100);
	KUNIT_EXPECT_GE(test, speed(test->priv, &load, 2000), 1400);
}

static void holds_that_give_the_cpu_away_are_rare(struct kunit *test)
{
	struct load load = { .hog = true, .turn_ticks = 2 * SLICE_TICKS, .yields = true };

	for (load.depth = 2; load.depth <= 16; load.depth *= 2)
		KUNIT_EXPECT_GE_MSG(test, speed(test->priv, &load, 2000), 975,
				    "depth %u", load.depth);
}

static void waiter_is_spared_only_while_it_is_frequent(struct kunit *test)
{
	struct model *model = test->priv;

	model->sample.waiter_cycle_ns = 10 * MSEC_TICKS * model->tick_ns;
	KUNIT_EXPECT_GT(test, play(model, &deep, 20).holds, 50);
	model->sample.waiter_cycle_ns = 2 * LIMIT_TICKS * model->tick_ns;
	KUNIT_EXPECT_LE(test, play(model, &deep, 500).holds, 1);
	model->sample.waiter_cycle_ns = U32_MAX;
	play(model, &deep, 60);
	KUNIT_EXPECT_GE(test, speed(model, &deep, 2), NINE_TENTHS_OF_THE_GAIN);
}

static void frozen_clock_starts_nothing_and_stops_at_depth_1(struct kunit *test)
{
	struct model *model = test->priv;

	model->clock_frozen = true;
	KUNIT_EXPECT_EQ(test, play(model, &deep, 20).holds, 0);
	model->clock_frozen = false;
	KUNIT_EXPECT_GT(test, play(model, &deep, 100).holds, 100);
	model->clock_frozen = true;
	KUNIT_EXPECT_LE(test, play(model, &single, 20).holds, 2);
}

static void jumping_clock_is_survived(struct kunit *test)
{
	static const s64 jumps_ns[] = { -NSEC_PER_SEC, S64_MAX / 2, -(S64_MAX / 2), 1 };
	struct model *model = test->priv;
	int i;

	for (i = 0; i < ARRAY_SIZE(jumps_ns); i++) {
		play(model, &single, 1);
		model->sample.now_ns += jumps_ns[i];
		play(model, &deep, 100);
		model->sample.now_ns -= jumps_ns[i];
		KUNIT_EXPECT_GE_MSG(test, speed(model, &deep, 20),
				    NINE_TENTHS_OF_THE_GAIN, "jump %d", i);
	}
}

static void wrapping_counters_change_nothing(struct kunit *test)
{
	struct model *model = test->priv;
	struct tally plain = play(model, &deep, 50), wrapped;

	ib_dim_adaptive_start(&model->ctl, LIMIT_TICKS * model->tick_ns);
	model->decision = (struct ib_dim_decision) {};
	model->sample = (struct ib_dim_sample) {
		.now_ns = U64_MAX - 10 * MSEC_TICKS * model->tick_ns,
		.waiter_cycle_ns = U32_MAX,
		.totals = { U64_MAX - 500, U64_MAX - 50, U32_MAX - 20, U32_MAX - 300,
			    U32_MAX, U32_MAX - 5 },
	};
	model->report_at = model->sample.totals.completions;
	wrapped = play(model, &deep, 50);
	KUNIT_EXPECT_EQ(test, wrapped.requests, plain.requests);
	KUNIT_EXPECT_EQ(test, wrapped.holds, plain.holds);
}

/* consult() checks the limit; the sanitizers check the arithmetic. */
static void nonsense_never_breaks_the_limit(struct kunit *test)
{
	struct model *model = test->priv;
	struct ib_dim_sample *sample = &model->sample;
	struct rnd_state random;
	u32 holds = 0;
	int i;

	prandom_seed_state(&random, model->tick_ns);
	for (i = 0; i < 20000; i++) {
		u32 shift = prandom_u32_state(&random) % 64 ? 26 : 0;

		sample->now_ns += (u64)(prandom_u32_state(&random) >> shift) * 8 * model->tick_ns;
		sample->totals.completions += prandom_u32_state(&random) >> shift;
		sample->totals.events += prandom_u32_state(&random) >> shift;
		sample->totals.sends += prandom_u32_state(&random) >> shift;
		sample->totals.recvs += prandom_u32_state(&random) >> shift;
		sample->totals.out_of_turn += prandom_u32_state(&random) >> 31;
		sample->idle_ns = shift ? 0 : prandom_u32_state(&random);
		sample->neighbours_run = shift ? 0 : prandom_u32_state(&random);
		sample->held_ns = model->decision.hold_ns;
		consult(model);
		holds += model->decision.hold_now;
	}
	KUNIT_EXPECT_GT(test, holds, 0);
}

#define AT_EACH_SPEED(name) KUNIT_CASE_PARAM(name, speeds_gen_params)

static struct kunit_case adaptive_cases[] = {
	AT_EACH_SPEED(deep_load_gains_within_5_msecs),
	AT_EACH_SPEED(deep_load_keeps_its_gain_across_new_baselines),
	AT_EACH_SPEED(lockstep_is_found_by_a_scout),
	AT_EACH_SPEED(one_sleep_does_not_put_a_scout_off),
	AT_EACH_SPEED(depth_1_is_never_held),
	AT_EACH_SPEED(scouts_of_a_spinning_submitter_are_rare),
	AT_EACH_SPEED(load_with_cpu_to_spare_is_never_held),
	AT_EACH_SPEED(no_depth_loses_beside_a_hog),
	AT_EACH_SPEED(drop_to_depth_1_holds_two_requests_at_most),
	AT_EACH_SPEED(responder_joins_a_neighbour_and_gives_up),
	AT_EACH_SPEED(run_that_begins_as_a_burst_ends_goes_on),
	AT_EACH_SPEED(neighbours_run_does_not_lower_the_bar),
	AT_EACH_SPEED(much_slower_load_is_learnt_beside_a_run),
	AT_EACH_SPEED(new_load_inherits_no_pause),
	AT_EACH_SPEED(burst_after_a_long_idle_gains),
	AT_EACH_SPEED(empty_polls_arm_and_end_the_run),
	AT_EACH_SPEED(preemption_costs_a_run_nothing),
	AT_EACH_SPEED(preempted_baseline_does_not_excuse_a_loss),
	AT_EACH_SPEED(slow_start_does_not_excuse_a_loss_for_long),
	AT_EACH_SPEED(baseline_too_fast_to_beat_is_soon_replaced),
	AT_EACH_SPEED(queue_that_is_filling_is_no_baseline),
	AT_EACH_SPEED(load_that_batches_by_itself_is_never_held),
	AT_EACH_SPEED(shared_cpu_keeps_the_gain),
	AT_EACH_SPEED(holds_that_give_the_cpu_away_are_rare),
	AT_EACH_SPEED(waiter_is_spared_only_while_it_is_frequent),
	AT_EACH_SPEED(frozen_clock_starts_nothing_and_stops_at_depth_1),
	AT_EACH_SPEED(jumping_clock_is_survived),
	AT_EACH_SPEED(wrapping_counters_change_nothing),
	AT_EACH_SPEED(nonsense_never_breaks_the_limit),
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
