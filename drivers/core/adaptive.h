/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_ADAPTIVE_H
#define IB_DIM_ADAPTIVE_H

#include "sample.h"

struct ib_dim_adaptive {
	u32 max_hold_ns;
	bool holding;
	struct ib_dim_counters seen;
};

void ib_dim_adaptive_start(struct ib_dim_adaptive *ctl, u32 max_hold_ns);
void ib_dim_adaptive_decide(struct ib_dim_adaptive *ctl,
			    const struct ib_dim_sample *sample,
			    struct ib_dim_decision *decision);

#endif /* IB_DIM_ADAPTIVE_H */
