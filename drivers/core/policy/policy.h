/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Policies: a sample in, a decision out. They take no lock and touch no device,
 * and only classic, inside the kernel's rdma_dim(), reads a clock.
 */
#ifndef IB_DIM_POLICY_H
#define IB_DIM_POLICY_H

#include <linux/dim.h>

#include "adaptive.h"
#include "sample.h"
#include "settings.h"

struct ib_dim_profile {
	u8 usecs;
	u8 count;
};

extern const struct ib_dim_profile ib_dim_classic_profiles[RDMA_DIM_PARAMS_NUM_PROFILES];

struct ib_dim_policy_state {
	u64 completions_seen;
	enum ib_dim_policy started;
	union {
		struct dim classic;
		struct ib_dim_adaptive adaptive;
	};
};

void ib_dim_policy_start(struct ib_dim_policy_state *state,
			 const struct ib_dim_settings *settings,
			 struct ib_dim_decision *decision);
void ib_dim_policy_decide(struct ib_dim_policy_state *state,
			  const struct ib_dim_settings *settings,
			  const struct ib_dim_sample *sample,
			  struct ib_dim_decision *decision);
void ib_dim_policy_stop(struct ib_dim_policy_state *state);
bool ib_dim_policy_suits_hardware(enum ib_dim_policy policy);

#endif /* IB_DIM_POLICY_H */
