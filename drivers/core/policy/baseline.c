// SPDX-License-Identifier: GPL-2.0
/*
 * How fast a load runs unmoderated, which is what the adaptive policy must beat.
 *
 * A window that is much slower than the rest was most likely preempted, and
 * counting it would make any run look good. But if that keeps happening, the
 * CPU is shared, and a run will have to share it too. So the other tasks' time
 * is summed apart, and counts once there have been enough slices to average.
 *
 * A neighbour's run may be what slows the load, or gives its CPU away. So beside
 * one, a window that is a little slow counts at the pace that was expected.
 */
#include <linux/limits.h>
#include <linux/math64.h>

#include "baseline.h"

/* "HOLDS" are multiples of the longest hold. */
enum {
	/* Long enough to average out a neighbour's batches. */
	MEMORY_HOLDS = 64,
	/* So many in a row mean that the load itself has changed. */
	MAX_ODD_WINDOWS = 3,
	/* Filling a queue of 256, and reaping it, takes 16. */
	MAX_ONE_WAY_WINDOWS = 32,

	SHORTEST_SLICE_HOLDS = 4,
	SLICE_MEMORY_HOLDS = 256,
	SLICES_TO_AVERAGE = 4,
};

static void halve(struct ib_dim_interval *sum)
{
	sum->ns /= 2;
	sum->completions /= 2;
	sum->events /= 2;
	sum->sends /= 2;
	sum->recvs /= 2;
}

static void add(struct ib_dim_interval *sum, const struct ib_dim_interval *window)
{
	sum->ns += window->ns;
	sum->completions += window->completions;
	sum->events += window->events;
	sum->sends += window->sends;
	sum->recvs += window->recvs;
}

static bool is_slow(const struct ib_dim_interval *window, u64 expected_ns)
{
	return window->ns > expected_ns + expected_ns / 4;
}

static void count_slices(struct ib_dim_baseline *baseline,
			 const struct ib_dim_interval *window,
			 u64 expected_ns, u64 max_hold_ns)
{
	u64 excess_ns = is_slow(window, expected_ns) ? window->ns - expected_ns : 0;
	u64 others_ns = excess_ns > max_hold_ns * SHORTEST_SLICE_HOLDS ? excess_ns : 0;

	if (baseline->own_ns > max_hold_ns * SLICE_MEMORY_HOLDS) {
		baseline->own_ns /= 2;
		baseline->others_ns /= 2;
		baseline->completions /= 2;
		baseline->slices /= 2;
	}
	baseline->own_ns += window->ns - others_ns;
	baseline->others_ns += others_ns;
	baseline->completions += window->completions;
	baseline->slices += !!others_ns;
}

static void start_again(struct ib_dim_baseline *baseline,
			const struct ib_dim_interval *window, bool overlap)
{
	baseline->sum = *window;
	baseline->overlaps = overlap;
	baseline->odd_windows = 0;
	baseline->has_pace = true;
}

/* Return: how many windows like this, in a row, mean that the load has changed. */
static unsigned int patience(const struct ib_dim_baseline *baseline,
			     const struct ib_dim_interval *window, u64 expected_ns)
{
	/* While a queue fills, requests go one way, and at a pace that cannot last. */
	if (ib_dim_is_two_way(&baseline->sum) && !ib_dim_is_two_way(window))
		return MAX_ONE_WAY_WINDOWS;
	if (!baseline->has_pace)
		return 1;
	if (expected_ns > window->ns + window->ns / 2)
		return window->beside_a_run ? MAX_ODD_WINDOWS : 1;
	return is_slow(window, expected_ns) ? MAX_ODD_WINDOWS : 0;
}

/* Return: whether the window agrees with those before it. */
bool ib_dim_baseline_add(struct ib_dim_baseline *baseline,
			 const struct ib_dim_interval *window, u64 max_hold_ns)
{
	bool overlap = ib_dim_shows_overlap(window, ib_dim_is_two_way(window));
	struct ib_dim_interval *sum = &baseline->sum;
	u64 expected_ns = mul_u64_u32_div(sum->ns, window->completions,
					  max(sum->completions, 1U));
	unsigned int limit = patience(baseline, window, expected_ns);

	if (baseline->has_pace && !window->beside_a_run)
		count_slices(baseline, window, expected_ns, max_hold_ns);
	if (limit) {
		if (++baseline->odd_windows >= limit)
			start_again(baseline, window, overlap);
		return false;
	}

	if (sum->ns > max_hold_ns * MEMORY_HOLDS) {
		halve(sum);
		baseline->overlaps /= 2;
	}
	add(sum, window);
	if (window->beside_a_run && window->ns > expected_ns)
		sum->ns -= window->ns - expected_ns;
	baseline->overlaps += overlap;
	baseline->odd_windows = 0;
	return true;
}

/* Keep the pace, as a check on the next window, and none of the overlap. */
void ib_dim_baseline_outdate(struct ib_dim_baseline *baseline)
{
	struct ib_dim_interval *sum = &baseline->sum;

	while (sum->completions >= 2 * IB_DIM_WINDOW_COMPLETIONS)
		halve(sum);
	baseline->overlaps = 0;
}

/* Keep only whether the load is two-way, to tell when its queue is filling. */
void ib_dim_baseline_forget(struct ib_dim_baseline *baseline)
{
	*baseline = (struct ib_dim_baseline) { .sum = baseline->sum };
}

/* Between requests, while the load has the CPU. */
u64 ib_dim_baseline_gap_ns(const struct ib_dim_baseline *baseline)
{
	const struct ib_dim_interval *sum = &baseline->sum;

	return div_u64(sum->ns, max(ib_dim_requests(sum, ib_dim_is_two_way(sum)), 1U));
}

/* Return: how long others keep the CPU at a time, or 0 if it is not shared. */
u32 ib_dim_baseline_slice_ns(const struct ib_dim_baseline *baseline)
{
	if (baseline->slices < SLICES_TO_AVERAGE)
		return 0;
	return min_t(u64, div_u64(baseline->others_ns, baseline->slices), U32_MAX);
}

/* For each completion, while the load has the CPU. */
u64 ib_dim_baseline_pace_ns(const struct ib_dim_baseline *baseline)
{
	return div_u64(baseline->sum.ns, max(baseline->sum.completions, 1U));
}

/* With the others' time. A few slices give a rough share, so it errs on the fast side. */
u64 ib_dim_baseline_shared_pace_ns(const struct ib_dim_baseline *baseline)
{
	return min(div_u64(baseline->own_ns + baseline->others_ns / 4 * 3,
			   max(baseline->completions, 1U)),
		   2 * ib_dim_baseline_pace_ns(baseline));
}
