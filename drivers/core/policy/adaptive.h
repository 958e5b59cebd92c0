/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_POLICY_ADAPTIVE_H
#define IB_DIM_POLICY_ADAPTIVE_H

#include "sample.h"

struct ib_dim_adaptive {
	u32 max_hold_ns;
	u32 budget_percent;
	struct ib_dim_sample from;	/* where the window or the round began */
	u64 completions;		/* at the last sample */

	/* At rest. A gap is the time for each request. */
	u32 gap_ns;		/* in the last window */
	u32 baseline_ns;	/* the best gap of the last few */
	u32 unbeaten_ns;	/* the baseline of the last run, if that lost */
	u16 windows_left;
	u16 next_rest_windows;

	/* In a run. */
	u32 batch;		/* 0 at rest */
	u32 proven_batch;	/* of the last run, if that won */
	u32 rounds;
	s32 short_in_flight;	/* in the last short round, plus some constant */
	u32 short_round;
	s32 credit_ns;
	s32 lent_ns;
	u32 loans;
	bool opening;
	bool was_lone;
	bool may_split;		/* the queue between the two ends */
	bool marks_few;
};

void ib_dim_adaptive_start(struct ib_dim_adaptive *ctl, u32 max_hold_ns, u32 budget_percent);
void ib_dim_adaptive_decide(struct ib_dim_adaptive *ctl,
			    const struct ib_dim_sample *sample,
			    struct ib_dim_decision *decision);

#endif /* IB_DIM_POLICY_ADAPTIVE_H */
