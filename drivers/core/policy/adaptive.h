/* SPDX-License-Identifier: GPL-2.0 */
/* The adaptive policy's state. adaptive.c has the theory. */
#ifndef IB_DIM_ADAPTIVE_H
#define IB_DIM_ADAPTIVE_H

#include "baseline.h"
#include "sample.h"

struct ib_dim_adaptive {
	u32 max_hold_ns;
	bool primed;			/* there has been a sample */
	u64 last_at_ns;
	struct ib_dim_counters last_totals;

	/* At rest. */
	struct ib_dim_interval window;
	struct ib_dim_baseline baseline;
	u64 pause_left_ns;
	u32 retry_pace_ns;		/* a slower baseline ends any pause */
	u32 awake_ns;			/* since the submitter last slept */
	u32 sleepy_ns;			/* how long that must be for a scout */
	u32 neighbours_run;		/* the last that we tried to join */
	bool pause_is_firm;		/* overlap does not end it */
	bool measured_again;		/* since the load began */
	u8 failures;			/* runs in a row that gained nothing */

	/* In a run, which is whenever @hold_ns is not 0. */
	bool two_way;
	bool gathered_enough;		/* for the next run to count on a shared CPU */
	bool overshot;			/* a hold has been too long */
	u8 misses;
	u32 hold_ns;
	u32 pace_ns;			/* for each completion: the one to beat */
	u32 gap_ns;			/* between requests, unmoderated */
	u32 slice_ns;			/* if the pace includes other tasks, or 0 */
	u32 rounds;
	u32 completions;
	u32 run;			/* 0 until a hold has gathered */
	u32 banked_ns;			/* savings beyond the cap, for the verdict */
	s64 credit_ns;
};

void ib_dim_adaptive_start(struct ib_dim_adaptive *ctl, u32 max_hold_ns);
void ib_dim_adaptive_decide(struct ib_dim_adaptive *ctl,
			    const struct ib_dim_sample *sample,
			    struct ib_dim_decision *decision);

#endif /* IB_DIM_ADAPTIVE_H */
