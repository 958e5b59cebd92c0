// SPDX-License-Identifier: GPL-2.0
/* The end of a poll round: from a sample, through the policy, to an actuator. */
#include "cq.h"
#include "kernel_dim.h"
#include "neighbours.h"
#include "trace.h"
#include "watchdog.h"

static void take_sample(struct ib_dim_cq *cq, struct ib_dim_sample *sample)
{
	unsigned int submitter_cpu = READ_ONCE(cq->submitters.cpu);

	sample->now_ns = ktime_get_ns();
	sample->totals = cq->counters;
	sample->held_ns = cq->hold.unreported_ns;
	cq->hold.unreported_ns = 0;
	sample->idle_ns = ib_dim_idle_ns(&cq->idle, submitter_cpu);
	sample->waiter_cycle_ns = ib_dim_waiter_cycle_ns(submitter_cpu, sample->now_ns);
	sample->neighbours_run = cq->decision.hold_ns ? 0 : ib_dim_neighbours_run();
	sample->submitter_is_proxy = cq->submitters.is_worker &&
				     cq->submitters.workers_are_proxies;
}

static void consult_policy(struct ib_dim_cq *cq, const struct ib_dim_sample *sample)
{
	struct ib_dim_decision *decision = &cq->decision;
	u64 completions = sample->totals.completions;
	u32 last_run = decision->run;

	trace_ib_dim_measure(cq, sample);
	ib_dim_policy_decide(&cq->policy, &cq->settings, sample, decision);
	trace_ib_dim_decide(cq);

	if (decision->quiet_completions) {
		ib_dim_cq_report_at(cq, completions + decision->quiet_completions,
				    completions + decision->roused_completions);
		ib_dim_neighbours_join(&ib_dim_resting, cq);
	} else {
		ib_dim_cq_report_at(cq, 0, 0);
	}
	if (decision->run && !last_run)
		ib_dim_neighbours_rouse();
}

static void carry_out(struct ib_dim_cq *cq, u64 now_ns)
{
	const struct ib_dim_decision *decision = &cq->decision;
	bool in_software = !ib_dim_hardware_request(cq);

	WRITE_ONCE(cq->hold.in_use, in_software && decision->hold_ns);
	if (in_software && decision->hold_now)
		ib_dim_hold_begin(cq, now_ns, decision->hold_ns);
}

/*
 * The poller has emptied the CQ and is about to arm it.
 *
 * Return: true if the CQ is held instead.
 */
bool ib_dim_cq_round_ended(struct ib_dim_cq *cq)
{
	struct ib_dim_sample sample;
	unsigned long flags;
	bool held;

	if (unlikely(READ_ONCE(cq->probed)) && ib_dim_watchdog_poll_ended(cq))
		return true;
	if (!ib_dim_cq_sample_is_due(cq))
		return false;

	spin_lock_irqsave(&cq->lock, flags);
	if (unlikely(cq->hide_kernel_dim))
		ib_dim_kernel_dim_hide(cq);
	/* A poll that was queued before the hold began leaves it as it is. */
	if (!cq->hold.active && cq->settings.policy) {
		take_sample(cq, &sample);
		consult_policy(cq, &sample);
		carry_out(cq, sample.now_ns);
	}
	held = cq->hold.active;
	spin_unlock_irqrestore(&cq->lock, flags);
	return held;
}

/*
 * ib_core would leave the CQ unarmed for good. Poll it again, and so retry.
 *
 * Return: @err.
 */
int ib_dim_cq_arm_failed(struct ib_dim_cq *cq, int err)
{
	unsigned long flags;

	spin_lock_irqsave(&cq->lock, flags);
	if (cq->attached && !cq->hold.active)
		ib_dim_hold_begin(cq, ktime_get_ns(),
				  cq->settings.max_usecs * NSEC_PER_USEC);
	spin_unlock_irqrestore(&cq->lock, flags);
	return err;
}
