// SPDX-License-Identifier: GPL-2.0
/* Hold while requests overlap and each hold gathers more than one of them. */
#include "adaptive.h"

#define WINDOW_COMPLETIONS 32

void ib_dim_adaptive_start(struct ib_dim_adaptive *ctl, u32 max_hold_ns)
{
	*ctl = (struct ib_dim_adaptive) { .max_hold_ns = max_hold_ns };
}

void ib_dim_adaptive_decide(struct ib_dim_adaptive *ctl,
			    const struct ib_dim_sample *sample,
			    struct ib_dim_decision *decision)
{
	if (ctl->holding)
		ctl->holding = sample->totals.recvs - ctl->seen.recvs > 1;
	else
		ctl->holding = sample->totals.out_of_turn != ctl->seen.out_of_turn;
	ctl->seen = sample->totals;

	decision->hold_now = ctl->holding;
	decision->hold_ns = ctl->holding ? ctl->max_hold_ns : 0;
	decision->quiet_completions = ctl->holding ? 0 : WINDOW_COMPLETIONS;
}
