// SPDX-License-Identifier: GPL-2.0
/* The end of a poll round: from a sample, through the policy, to an actuator. */
#include "flow.h"
#include "hardware.h"
#include "hold.h"
#include "kernel_dim.h"
#include "round.h"
#include "trace.h"

static void consult_policy(struct ib_dim_moderated_cq *mcq, u64 now_ns)
{
	struct ib_dim_decision *decision = &mcq->decision;
	struct ib_dim_sample sample = {
		.now_ns = now_ns,
		.held_ns = mcq->hold.unreported_ns,
		.filled = mcq->hold.filled,
	};

	mcq->hold.unreported_ns = 0;
	WRITE_ONCE(mcq->hold.mark_every, 0);
	ib_dim_flow_describe(mcq, &sample);
	sample.follows_marks = !sample.asks && decision->may_listen && ib_dim_listen_is_safe(mcq);

	trace_ib_dim_measure(mcq, &sample);
	ib_dim_policy_decide(&mcq->policy, &mcq->settings, &sample, decision);
	trace_ib_dim_decide(mcq);
	ib_dim_sample_at(mcq, sample.completions + decision->quiet_completions);

	if (!ib_dim_hardware_request(mcq) && ib_dim_timers_are_precise() && decision->hold_now)
		ib_dim_hold_begin(mcq, now_ns, decision->hold_ns);
}

void ib_dim_round_take_sample(struct ib_dim_moderated_cq *mcq)
{
	unsigned long flags;

	spin_lock_irqsave(&mcq->lock, flags);
	if (unlikely(mcq->hide_kernel_dim))
		ib_dim_kernel_dim_hide(mcq);
	/* A poll that was queued before the hold began leaves it as it is. */
	if (!mcq->hold.active && mcq->settings.policy)
		consult_policy(mcq, ktime_get_ns());
	spin_unlock_irqrestore(&mcq->lock, flags);
}

/*
 * ib_core would leave the CQ unarmed for good. Poll it again, and so retry.
 *
 * Return: @err.
 */
int ib_dim_round_arm_failed(struct ib_dim_moderated_cq *mcq, int err)
{
	unsigned long flags;

	spin_lock_irqsave(&mcq->lock, flags);
	ib_dim_hold_set_backstop(mcq, mcq->settings.max_usecs);
	spin_unlock_irqrestore(&mcq->lock, flags);
	return err;
}
