/* SPDX-License-Identifier: GPL-2.0 */
/* The adaptive policy's state. adaptive.c has the theory. */
#ifndef IB_DIM_ADAPTIVE_H
#define IB_DIM_ADAPTIVE_H

#include "sample.h"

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
};

struct ib_dim_adaptive {
	u32 max_hold_ns;
	bool primed;			/* @last is a real sample */
	struct ib_dim_sample last;

	/* At rest. */
	struct ib_dim_interval window;
	struct ib_dim_interval baseline;	/* a decaying sum of windows */
	u64 pause_left_ns;
	bool pause_is_firm;		/* overlap does not cut it short */
	u8 failures;			/* short runs in a row */
	u32 neighbours_run;		/* the last that we tried to join */

	/* In a run, which is whenever @hold_ns is not 0. */
	u32 hold_ns;
	u32 pace_ns;			/* for each completion: the one to beat */
	u32 gap_ns;			/* between requests, unmoderated */
	bool two_way;
	u8 misses;
	u32 rounds;
	u32 run;			/* 0 until a hold has gathered */
	s64 credit_ns;
	s64 refund_ns;			/* due if these misses end the run */
};

void ib_dim_adaptive_start(struct ib_dim_adaptive *ctl, u32 max_hold_ns);
void ib_dim_adaptive_decide(struct ib_dim_adaptive *ctl,
			    const struct ib_dim_sample *sample,
			    struct ib_dim_decision *decision);

#endif /* IB_DIM_ADAPTIVE_H */
