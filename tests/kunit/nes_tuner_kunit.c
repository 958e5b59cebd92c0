// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "../../drivers/sw/hcasim/nes_tuner.h"

static int usecs_after(u32 batch, int times)
{
	struct nes_tuner tuner;

	nes_tuner_init(&tuner);
	while (times--)
		nes_tuner_update(&tuner, batch);
	return tuner.usecs;
}

static void small_batches_lengthen(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, usecs_after(16, 3), 96);
	KUNIT_EXPECT_EQ(test, usecs_after(16, 4), 99);
	KUNIT_EXPECT_EQ(test, usecs_after(2, 1000), 256);
}

static void single_and_target_batches_hold(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, usecs_after(1, 100), 96);
	KUNIT_EXPECT_EQ(test, usecs_after(17, 100), 96);
	KUNIT_EXPECT_EQ(test, usecs_after(64, 100), 96);
}

static void large_batches_shorten(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, usecs_after(65, 5), 96);
	KUNIT_EXPECT_EQ(test, usecs_after(256, 6), 92);
	KUNIT_EXPECT_EQ(test, usecs_after(512, 1), 94);
	KUNIT_EXPECT_EQ(test, usecs_after(513, 1), 92);
	KUNIT_EXPECT_EQ(test, usecs_after(513, 1000), 16);
}

static void long_fall_halves_the_low_mark(struct kunit *test)
{
	struct nes_tuner tuner;
	u32 batch;

	nes_tuner_init(&tuner);
	for (batch = 20; batch > 3; batch--)
		nes_tuner_update(&tuner, batch);
	KUNIT_EXPECT_EQ(test, tuner.low, 16);
	nes_tuner_update(&tuner, batch);
	KUNIT_EXPECT_EQ(test, tuner.low, 8);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(small_batches_lengthen),
	KUNIT_CASE(single_and_target_batches_hold),
	KUNIT_CASE(large_batches_shorten),
	KUNIT_CASE(long_fall_halves_the_low_mark),
	{}
};

static struct kunit_suite suite = { .name = "nes_tuner", .test_cases = cases };
kunit_test_suite(suite);

MODULE_DESCRIPTION("Tests of hcasim's NetEffect moderation tuner");
MODULE_LICENSE("GPL");
