// SPDX-License-Identifier: GPL-2.0
/* The end of a poll round: from a sample, through the policy, to an actuator. */
#include "hardware.h"
#include "hold.h"
#include "kernel_dim.h"
#include "neighbours.h"
#include "probe.h"
#include "round.h"
#include "trace.h"

static void take_sample(struct ib_dim_moderated_cq *mcq, struct ib_dim_sample *sample)
{
	unsigned int submitter_cpu = READ_ONCE(mcq->submitter.tasks.cpu);

	sample->now_ns = ktime_get_ns();
	sample->totals = (struct ib_dim_counters) {
		.completions = mcq->poller.completions,
		.events = mcq->interrupt.events,
		.sends = mcq->submitter.sends,
		.recvs = mcq->poller.recvs,
		.submitter_sleeps = mcq->submitter.sleeps,
		.out_of_turn = mcq->submitter.out_of_turn + mcq->poller.out_of_turn,
	};
	sample->held_ns = mcq->hold.unreported_ns;
	mcq->hold.unreported_ns = 0;
	sample->idle_ns = ib_dim_idle_ns(&mcq->idle, submitter_cpu);
	sample->waiter_cycle_ns = ib_dim_waiter_cycle_ns(submitter_cpu, sample->now_ns);
	sample->neighbours_run = mcq->decision.hold_ns ? 0 : ib_dim_neighbours_run();
	sample->submitter_is_proxy = mcq->submitter.tasks.is_worker &&
				     mcq->submitter.tasks.workers_are_proxies;
}

static void consult_policy(struct ib_dim_moderated_cq *mcq, const struct ib_dim_sample *sample)
{
	struct ib_dim_decision *decision = &mcq->decision;
	u64 completions = sample->totals.completions;
	u32 last_run = decision->run;

	trace_ib_dim_measure(mcq, sample);
	ib_dim_policy_decide(&mcq->policy, &mcq->settings, sample, decision);
	trace_ib_dim_decide(mcq);

	if (decision->quiet_completions) {
		ib_dim_sample_at(mcq, completions + decision->quiet_completions,
				 completions + decision->roused_completions);
		ib_dim_neighbours_join(&ib_dim_resting, mcq);
	} else {
		ib_dim_sample_at(mcq, 0, 0);
	}
	if (decision->run && !last_run)
		ib_dim_neighbours_rouse();
}

static void carry_out(struct ib_dim_moderated_cq *mcq, u64 now_ns)
{
	const struct ib_dim_decision *decision = &mcq->decision;
	bool in_software = !ib_dim_hardware_request(mcq) && ib_dim_timers_are_precise();

	WRITE_ONCE(mcq->hold.in_use, in_software && decision->hold_ns);
	if (in_software && decision->hold_now)
		ib_dim_hold_begin(mcq, now_ns, decision->hold_ns);
}

/*
 * The poller has emptied the CQ and is about to arm it.
 *
 * Return: true if it must not, since the CQ's timer will bring the next poll.
 */
bool ib_dim_round_ended(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_sample sample;
	unsigned long flags;
	bool held;

	if (unlikely(READ_ONCE(mcq->probe.stage)) && ib_dim_probe_round_ended(mcq))
		return true;
	if (!ib_dim_sample_is_due(mcq))
		return false;

	spin_lock_irqsave(&mcq->lock, flags);
	if (unlikely(mcq->hide_kernel_dim))
		ib_dim_kernel_dim_hide(mcq);
	/* A poll that was queued before the hold began leaves it as it is. */
	if (!mcq->hold.active && mcq->settings.policy) {
		take_sample(mcq, &sample);
		consult_policy(mcq, &sample);
		carry_out(mcq, sample.now_ns);
	}
	held = mcq->hold.active;
	spin_unlock_irqrestore(&mcq->lock, flags);
	return held;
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
