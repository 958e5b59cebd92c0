// SPDX-License-Identifier: GPL-2.0
/*
 * The hardware actuator, and the one place that calls a driver's modify_cq for
 * a recorded CQ. Each call is a firmware command that sleeps and may fail.
 */
#include "compat.h"
#include "hardware.h"
#include "kernel_dim.h"

/* An adapter has one command queue for all of its CQs and QPs. */
#define COMMAND_GAP_MSECS 10

static const struct ib_dim_hw_setting unmoderated;

static bool same(struct ib_dim_hw_setting a, struct ib_dim_hw_setting b)
{
	return a.count == b.count && a.usecs == b.usecs;
}

static int program(struct ib_dim_moderated_cq *mcq, struct ib_dim_hw_setting setting)
{
	struct ib_dim_hardware *hw = &mcq->hw;
	int err;

	lockdep_assert_held(&hw->lock);

	hw->commands++;
	err = mcq->cq.dev->driver.modify_cq(mcq->cq.ibcq, setting.count, setting.usecs);
	if (err) {
		hw->failures++;
		return err;
	}
	hw->programmed = setting;
	hw->known = true;
	return 0;
}

static void restore_consumers_setting(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_hardware *hw = &mcq->hw;

	if (!hw->dirty)
		return;
	hw->dirty = program(mcq, hw->consumers);
	if (hw->dirty)
		ibdev_warn_ratelimited(mcq->cq.dev->ibdev,
				       "ib_dim: cqn %u: modify_cq failed; the adapter keeps its last setting\n",
				       mcq->cq.ibcq->res.id);
}

static void apply_wanted(struct work_struct *work)
{
	struct ib_dim_moderated_cq *mcq = container_of(work, typeof(*mcq), hw.work.work);
	struct ib_dim_hardware *hw = &mcq->hw;
	struct ib_dim_hw_setting wanted;
	int err = 0;

	spin_lock_irq(&mcq->lock);
	wanted = hw->wanted;
	hw->next_command_at = jiffies + msecs_to_jiffies(COMMAND_GAP_MSECS);
	spin_unlock_irq(&mcq->lock);

	mutex_lock(&hw->lock);
	if (!same(wanted, hw->programmed)) {
		err = program(mcq, wanted);
		if (err)
			restore_consumers_setting(mcq);
		else
			hw->dirty = true;
	}
	mutex_unlock(&hw->lock);
	if (!err)
		return;

	ibdev_warn_ratelimited(mcq->cq.dev->ibdev,
			       "ib_dim: cqn %u: modify_cq failed (%pe); moderating in software\n",
			       mcq->cq.ibcq->res.id, ERR_PTR(err));
	spin_lock_irq(&mcq->lock);
	hw->in_use = false;
	ib_dim_sample_at(mcq, 0);
	spin_unlock_irq(&mcq->lock);
}

void ib_dim_hardware_init(struct ib_dim_moderated_cq *mcq, bool is_new)
{
	mcq->hw.known = is_new;
	mutex_init(&mcq->hw.lock);
	INIT_DELAYED_WORK(&mcq->hw.work, apply_wanted);
}

/*
 * Carry out mcq->decision.
 *
 * Return: false if that is the software actuator's job.
 */
bool ib_dim_hardware_request(struct ib_dim_moderated_cq *mcq)
{
	const struct ib_cq_caps *caps = &mcq->cq.dev->ibdev->attrs.cq_caps;
	struct ib_dim_hardware *hw = &mcq->hw;
	struct ib_dim_hw_setting wanted = {};
	long wait;

	lockdep_assert_held(&mcq->lock);

	if (!hw->in_use)
		return false;
	if (mcq->decision.hold_ns) {
		wanted.count = min_t(u32, mcq->decision.count,
				     caps->max_cq_moderation_count);
		wanted.usecs = min_t(u32, mcq->decision.hold_ns / NSEC_PER_USEC,
				     caps->max_cq_moderation_period);
	}
	if (!same(wanted, hw->wanted)) {
		hw->wanted = wanted;
		wait = hw->next_command_at - jiffies;
		queue_delayed_work(system_dfl_wq, &hw->work, max(wait, 0L));
	}
	return true;
}

/* mlx5 has the op even where the firmware lacks the feature; cq_caps tells. */
static bool can_moderate(const struct ib_dim_dev *dev)
{
	return dev->driver.modify_cq &&
	       dev->ibdev->attrs.cq_caps.max_cq_moderation_period;
}

/*
 * A CQ older than ib_dim may have a setting of its consumer's, which could not
 * be put back. But ib_core refuses one for a pool CQ, and its DIM overwrites it.
 */
static bool can_be_restored(const struct ib_dim_moderated_cq *mcq)
{
	return READ_ONCE(mcq->hw.known) || mcq->cq.ibcq->shared || mcq->kernel_dim;
}

/* @mcq is NULL for a CQ that has no record yet. */
bool ib_dim_hardware_can_serve(const struct ib_dim_dev *dev,
			       const struct ib_dim_moderated_cq *mcq,
			       const struct ib_dim_settings *settings)
{
	return can_moderate(dev) && (!mcq || can_be_restored(mcq)) &&
	       settings->actuator == IB_DIM_ACTUATOR_AUTO &&
	       ib_dim_policy_suits_hardware(settings->policy);
}

/* The policy is paused, so nothing queues the work again. */
static void stop_actuating(struct ib_dim_moderated_cq *mcq)
{
	cancel_delayed_work_sync(&mcq->hw.work);
	spin_lock_irq(&mcq->lock);
	mcq->hw.in_use = false;
	mcq->hw.wanted = unmoderated;
	spin_unlock_irq(&mcq->lock);

	mutex_lock(&mcq->hw.lock);
	restore_consumers_setting(mcq);
	mutex_unlock(&mcq->hw.lock);
}

static void take_from_kernel_dim(struct ib_dim_moderated_cq *mcq)
{
	if (mcq->hw.taken || !mcq->kernel_dim)
		return;

	mutex_lock(&mcq->hw.lock);
	mcq->hw.taken = true;
	ib_dim_kernel_dim_park(mcq);
	/* Whatever it can have programmed would add to our holds. */
	mcq->hw.dirty = mcq->hw.known ? !same(mcq->hw.programmed, mcq->hw.consumers) :
					can_moderate(mcq->cq.dev);
	restore_consumers_setting(mcq);
	mutex_unlock(&mcq->hw.lock);
}

static void return_to_kernel_dim(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_hw_setting setting = ib_dim_kernel_dim_setting(mcq);

	mutex_lock(&mcq->hw.lock);
	/* Its first step is no moderation. A failure lasts only until its next. */
	if (setting.count > 1 && can_moderate(mcq->cq.dev))
		program(mcq, setting);
	mcq->hw.taken = false;
	mutex_unlock(&mcq->hw.lock);
	ib_dim_kernel_dim_resume(mcq);
}

/* Leave the hardware and the kernel's DIM as they were found, and no work queued. */
void ib_dim_hardware_give_back(struct ib_dim_moderated_cq *mcq)
{
	stop_actuating(mcq);
	if (mcq->hw.taken)
		return_to_kernel_dim(mcq);
}

void ib_dim_hardware_configure(struct ib_dim_moderated_cq *mcq,
			       const struct ib_dim_settings *settings)
{
	lockdep_assert_held(&mcq->cq.dev->lock);

	if (settings->policy == IB_DIM_POLICY_OBSERVE) {
		ib_dim_hardware_give_back(mcq);
		return;
	}
	stop_actuating(mcq);
	take_from_kernel_dim(mcq);

	spin_lock_irq(&mcq->lock);
	mcq->hw.next_command_at = jiffies;
	mcq->hw.in_use = ib_dim_hardware_can_serve(mcq->cq.dev, mcq, settings);
	spin_unlock_irq(&mcq->lock);
}

/* From the CQ's consumer, whose word is kept, or from the kernel's DIM. */
int ib_dim_hardware_foreign_request(struct ib_dim_moderated_cq *mcq, u16 count, u16 usecs)
{
	struct ib_dim_hw_setting setting = { .count = count, .usecs = usecs };
	bool from_dim = ib_dim_kernel_dim_is_calling(mcq);
	struct ib_dim_hardware *hw = &mcq->hw;
	int err = 0;

	mutex_lock(&hw->lock);
	if (from_dim && hw->taken) {
		ib_dim_kernel_dim_halt(mcq);
		goto out;
	}
	err = mcq->cq.dev->driver.modify_cq(mcq->cq.ibcq, count, usecs);
	if (err)
		goto out;
	hw->programmed = setting;
	hw->known = true;
	hw->dirty = false;
	if (!from_dim)
		hw->consumers = setting;
out:
	mutex_unlock(&hw->lock);
	return err;
}
