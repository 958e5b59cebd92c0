// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "hermon_profile.h"

static void expect_descriptor(struct kunit *test, u32 sgl, u32 limit, u32 bytes,
			      u32 real_sgl)
{
	u32 desc_bytes = hermon_desc_bytes(sgl, limit);

	KUNIT_EXPECT_EQ_MSG(test, desc_bytes, bytes, "%u SGEs in %u", sgl, limit);
	KUNIT_EXPECT_EQ_MSG(test, hermon_real_max_sgl(desc_bytes), real_sgl,
			    "%u SGEs in %u", sgl, limit);
}

/* 1, 9, 25 and 57 SGEs make exact powers of two. */
static void descriptor_sizes(struct kunit *test)
{
	static const struct {
		u32 sgl, bytes, real_sgl, bytes_in_512, real_sgl_in_512;
	} rows[] = {
		{ 0, 128, 1, 128, 1 },
		{ 1, 128, 1, 128, 1 },
		{ 2, 256, 9, 256, 9 },
		{ 9, 256, 9, 256, 9 },
		{ 10, 512, 25, 512, 25 },
		{ 16, 512, 25, 512, 25 },
		{ 25, 512, 25, 512, 25 },
		{ 26, 1008, 56, 512, 25 },
		{ 32, 1008, 56, 512, 25 },
		{ 56, 1008, 56, 512, 25 },
		{ 57, 1008, 56, 512, 25 },
		{ 64, 1008, 56, 512, 25 },
	}, *row;

	for (row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		expect_descriptor(test, row->sgl, HERMON_MAX_SQ_DESC_BYTES,
				  row->bytes, row->real_sgl);
		expect_descriptor(test, row->sgl, 512, row->bytes_in_512,
				  row->real_sgl_in_512);
	}
}

static void limit_below_the_headers(struct kunit *test)
{
	expect_descriptor(test, 16, 96, 96, 0);
}

static void rc_strides(struct kunit *test)
{
	static const struct {
		u32 most_asked, stride, granted;
	} bands[] = { { 4, 128, 4 }, { 12, 256, 12 }, { 28, 512, 28 }, { 32, 1024, 32 } };
	u32 asked = 0, i;

	for (i = 0; i < ARRAY_SIZE(bands); i++) {
		for (; asked <= bands[i].most_asked; asked++) {
			KUNIT_EXPECT_EQ(test, hermon_rc_stride_bytes(asked),
					bands[i].stride);
			KUNIT_EXPECT_EQ(test, hermon_rc_granted_sges(asked, 32),
					bands[i].granted);
		}
	}
	KUNIT_EXPECT_EQ(test, hermon_rc_granted_sges(29, 64), 59);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(descriptor_sizes),
	KUNIT_CASE(limit_below_the_headers),
	KUNIT_CASE(rc_strides),
	{}
};

static struct kunit_suite suite = { .name = "hermon_profile", .test_cases = cases };
kunit_test_suite(suite);

MODULE_DESCRIPTION("Tests of Hermon's WQE sizes");
MODULE_LICENSE("GPL");
