/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_BASELINE_H
#define IB_DIM_BASELINE_H

#include <linux/minmax.h>
#include <linux/types.h>

/* The least that gives a usable pace. */
#define IB_DIM_WINDOW_COMPLETIONS 32

/* What happened between two samples, or over several. */
struct ib_dim_interval {
	u64 ns;
	u64 idle_ns;
	u32 completions;
	u32 events;
	u32 sends;
	u32 recvs;
	u32 out_of_turn;
	bool submitter_slept;
	bool beside_a_run;	/* of a neighbour, so not truly unmoderated */
};

/* Decaying sums of the windows in which the CPU was busy. */
struct ib_dim_baseline {
	struct ib_dim_interval sum;	/* of those that agree */

	/* Of them all. Other tasks take their time in slices. */
	u64 own_ns;
	u64 others_ns;
	u32 completions;
	u16 slices;

	u8 overlaps;			/* windows of @sum that showed any */
	u8 odd_windows;			/* in a row, and left out of @sum */
	bool has_pace;			/* @sum is of the present load */
};

static inline bool ib_dim_is_two_way(const struct ib_dim_interval *interval)
{
	return interval->sends > interval->recvs / 2 &&
	       interval->recvs > interval->sends / 2;
}

/* A request and its response make several completions, but one receive. */
static inline u32 ib_dim_requests(const struct ib_dim_interval *interval, bool two_way)
{
	return two_way ? interval->recvs : interval->completions;
}

static inline bool ib_dim_shows_overlap(const struct ib_dim_interval *interval,
					bool two_way)
{
	return (two_way && interval->out_of_turn) ||
	       ib_dim_requests(interval, two_way) > max(interval->events, 1U);
}

bool ib_dim_baseline_add(struct ib_dim_baseline *baseline,
			 const struct ib_dim_interval *window, u64 max_hold_ns);
void ib_dim_baseline_outdate(struct ib_dim_baseline *baseline);
void ib_dim_baseline_forget(struct ib_dim_baseline *baseline);
u64 ib_dim_baseline_gap_ns(const struct ib_dim_baseline *baseline);
u64 ib_dim_baseline_pace_ns(const struct ib_dim_baseline *baseline);
u64 ib_dim_baseline_shared_pace_ns(const struct ib_dim_baseline *baseline);
u32 ib_dim_baseline_slice_ns(const struct ib_dim_baseline *baseline);

#endif /* IB_DIM_BASELINE_H */
