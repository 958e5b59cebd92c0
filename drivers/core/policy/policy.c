// SPDX-License-Identifier: GPL-2.0
/* The choice of policy, and the simple ones. adaptive.c has the default. */
#include <linux/minmax.h>
#include <linux/time64.h>

#include "policy.h"

/* The steps that rdma_dim() moves along; ib_core does not export its copy. */
const struct ib_dim_profile ib_dim_classic_profiles[RDMA_DIM_PARAMS_NUM_PROFILES] = {
	{ 1, 1 }, { 1, 4 }, { 2, 4 }, { 2, 8 }, { 4, 8 },
	{ 16, 8 }, { 16, 16 }, { 32, 16 }, { 32, 32 },
};

/* rdma_dim() waits for this after each step, which we read off at once. */
static void classic_step_taken(struct work_struct *work)
{
	WRITE_ONCE(container_of(work, struct dim, work)->state,
		   DIM_START_MEASURE);
}

/*
 * Adaptive needs to see what each hold gathers and to stop at once, which a
 * firmware command is too slow for.
 */
bool ib_dim_policy_suits_hardware(enum ib_dim_policy policy)
{
	return policy == IB_DIM_POLICY_FIXED || policy == IB_DIM_POLICY_CLASSIC;
}

static void set_period(const struct ib_dim_settings *settings, u32 usecs,
		       u32 count, struct ib_dim_decision *decision)
{
	/* A count of one is reached by the first completion. */
	decision->hold_ns = count > 1 ?
			    min(usecs, settings->max_usecs) * NSEC_PER_USEC : 0;
	decision->count = count;
}

void ib_dim_policy_start(struct ib_dim_policy_state *state,
			 const struct ib_dim_settings *settings,
			 struct ib_dim_decision *decision)
{
	*decision = (struct ib_dim_decision) {};
	state->started = settings->policy;

	switch (settings->policy) {
	case IB_DIM_POLICY_FIXED:
		set_period(settings, settings->usecs, settings->count, decision);
		break;
	case IB_DIM_POLICY_CLASSIC:
		state->classic = (struct dim) {
			.state = DIM_START_MEASURE,
			.tune_state = DIM_GOING_RIGHT,
			.profile_ix = RDMA_DIM_START_PROFILE,
		};
		INIT_WORK(&state->classic.work, classic_step_taken);
		break;
	case IB_DIM_POLICY_ADAPTIVE:
		ib_dim_adaptive_start(&state->adaptive,
				      settings->max_usecs * NSEC_PER_USEC,
				      settings->latency_budget - IB_DIM_BUDGET_BIAS);
		break;
	default:
		decision->quiet_completions = U32_MAX;
	}
}

void ib_dim_policy_decide(struct ib_dim_policy_state *state,
			  const struct ib_dim_settings *settings,
			  const struct ib_dim_sample *sample,
			  struct ib_dim_decision *decision)
{
	u64 polled = sample->completions - state->completions_seen;
	struct ib_dim_profile profile;

	state->completions_seen = sample->completions;

	switch (settings->policy) {
	case IB_DIM_POLICY_ADAPTIVE:
		ib_dim_adaptive_decide(&state->adaptive, sample, decision);
		return;
	case IB_DIM_POLICY_CLASSIC:
		rdma_dim(&state->classic, polled);
		profile = ib_dim_classic_profiles[state->classic.profile_ix];
		set_period(settings, profile.usecs, profile.count, decision);
		break;
	}
	/* An empty poll means that the burst is over: wait for an event. */
	decision->hold_now = decision->hold_ns && polled;
}

/* Sleeps. Must come between one start and the next. */
void ib_dim_policy_stop(struct ib_dim_policy_state *state)
{
	if (state->started == IB_DIM_POLICY_CLASSIC)
		cancel_work_sync(&state->classic.work);
	state->started = IB_DIM_POLICY_INHERIT;
}
