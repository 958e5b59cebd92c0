// SPDX-License-Identifier: GPL-2.0
/* Starting, changing and stopping the moderation of a CQ. */
#include "flow.h"
#include "hardware.h"
#include "hold.h"
#include "listen.h"
#include "moderate.h"
#include "probe.h"
#include "stats.h"

/* @mcq is NULL for a CQ that has no record yet. */
struct ib_dim_settings ib_dim_effective_settings(const struct ib_dim_moderated_dev *mdev,
						 const struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_settings settings = mdev->settings;

	lockdep_assert_held(&mdev->dev.lock);

	if (mcq)
		ib_dim_settings_merge(&settings, &mcq->own);
	if (!mdev->switched_on || mdev->dev.vendor_forbids)
		settings.policy = IB_DIM_POLICY_OFF;
	/* With no way to hold, the kernel's own DIM is better than nothing. */
	if (settings.policy != IB_DIM_POLICY_OFF && !ib_dim_timers_are_precise() &&
	    !ib_dim_hardware_can_serve(&mdev->dev, mcq, &settings))
		settings.policy = IB_DIM_POLICY_OBSERVE;
	return settings;
}

/* Stop deciding, and end in a poll whatever hold is in progress. */
static void pause(struct ib_dim_moderated_cq *mcq)
{
	spin_lock_irq(&mcq->lock);
	mcq->settings.policy = IB_DIM_POLICY_INHERIT;
	mcq->decision = (struct ib_dim_decision) {};
	WRITE_ONCE(mcq->adaptive, false);
	WRITE_ONCE(mcq->listen.active, false);
	WRITE_ONCE(mcq->hold.mark_every, 0);
	ib_dim_sample_at(mcq, U64_MAX);
	spin_unlock_irq(&mcq->lock);

	ib_dim_hold_end_early(mcq);
	ib_dim_policy_stop(&mcq->policy);
}

/* Start the CQ's policy afresh if its settings have changed. */
static void reconfigure(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_settings settings = ib_dim_effective_settings(to_mdev(mcq->cq.dev), mcq);

	if (!mcq->attached || !memcmp(&settings, &mcq->settings, sizeof(settings)))
		return;

	pause(mcq);
	ib_dim_hardware_configure(mcq, &settings);

	spin_lock_irq(&mcq->lock);
	mcq->settings = settings;
	ib_dim_policy_start(&mcq->policy, &settings, &mcq->decision);
	ib_dim_hardware_request(mcq);
	WRITE_ONCE(mcq->adaptive, settings.policy == IB_DIM_POLICY_ADAPTIVE);
	ib_dim_sample_at(mcq, 0);
	spin_unlock_irq(&mcq->lock);
}

static void set_attached(struct ib_dim_moderated_cq *mcq, bool attached)
{
	spin_lock_irq(&mcq->lock);
	mcq->attached = attached;
	spin_unlock_irq(&mcq->lock);
}

/* @mcq is zeroed, and not yet in the index. @is_new: nobody has used @ibcq yet. */
void ib_dim_moderate_init_cq(struct ib_dim_moderated_cq *mcq, struct ib_cq *ibcq, bool is_new)
{
	mcq->kernel_dim = ibcq->dim;
	ib_dim_sample_at(mcq, U64_MAX);
	spin_lock_init(&mcq->lock);
	ib_dim_hold_init(mcq);
	ib_dim_listen_init(mcq);
	ib_dim_hardware_init(mcq, is_new);
}

/* On a CQ that has no QP, the settings take effect with the first. */
void ib_dim_moderate_configure_cq(struct ib_dim_moderated_cq *mcq,
				  const struct ib_dim_settings *own)
{
	mcq->own = *own;
	reconfigure(mcq);
}

/* A managed CQ has its first QP. */
void ib_dim_moderate_attach(struct ib_dim_moderated_cq *mcq)
{
	ib_dim_flow_init_cq(mcq);
	set_attached(mcq, true);
	reconfigure(mcq);
	ib_dim_probe_resume(mcq);
}

/* Its last QP is going. Leave it armed or due for a poll, and as it was found. */
void ib_dim_moderate_detach(struct ib_dim_moderated_cq *mcq)
{
	ib_dim_probe_finish(mcq);
	set_attached(mcq, false);
	pause(mcq);
	ib_dim_hold_finish(mcq);
	ib_dim_hardware_give_back(mcq);
}

/* The CQ's record is about to go. */
void ib_dim_moderate_retire_cq(struct ib_dim_moderated_cq *mcq)
{
	WARN_ON_ONCE(mcq->attached || hrtimer_active(&mcq->hold.timer));
	ib_dim_stats_reset_cq(mcq);
}

/* Whoever stops or destroys a QP is about to wait for it to drain. Any context. */
void ib_dim_moderate_qp_stopped(struct ib_dim_moderated_qp *mqp)
{
	ib_dim_hold_end_early(to_mcq(mqp->qp.send_cq));
	ib_dim_hold_end_early(to_mcq(mqp->qp.recv_cq));
}

/* @mcq is NULL for a CQ that has no record yet. */
struct ib_dim_moderation_status ib_dim_moderation_status(const struct ib_dim_moderated_cq *mcq)
{
	if (!mcq)
		return (struct ib_dim_moderation_status) {};
	return (struct ib_dim_moderation_status) {
		.held = READ_ONCE(mcq->hold.active),
		.in_hardware = READ_ONCE(mcq->hw.in_use),
		.hold_ns = READ_ONCE(mcq->decision.hold_ns),
		.longest_hold_ns = READ_ONCE(mcq->hold.longest_ns),
	};
}

void ib_dim_moderate_init_dev(struct ib_dim_moderated_dev *mdev,
			      const struct ib_dim_settings *settings)
{
	mdev->settings = *settings;
}

/*
 * Apply to live CQs @change, which may be NULL, and whatever else has changed:
 * the device's adaptive-moderation switch, or its back end.
 */
void ib_dim_moderate_configure_dev(struct ib_dim_moderated_dev *mdev,
				   const struct ib_dim_settings *change)
{
	struct ib_dim_cq *cq;

	lockdep_assert_held(&mdev->dev.lock);

	if (change)
		ib_dim_settings_merge(&mdev->settings, change);
	mdev->switched_on = mdev->dev.ibdev->use_cq_dim;
	list_for_each_entry(cq, &mdev->dev.cqs, dev_node)
		reconfigure(to_mcq(cq));
}

/* The switch has no notifier, so somebody has to call this now and then. */
void ib_dim_moderate_follow_switch(struct ib_dim_moderated_dev *mdev)
{
	if (mdev->switched_on != mdev->dev.ibdev->use_cq_dim)
		ib_dim_moderate_configure_dev(mdev, NULL);
}
