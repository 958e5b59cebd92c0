// SPDX-License-Identifier: GPL-2.0
/*
 * The hardware actuator, and the one place that calls a driver's modify_cq for
 * a recorded CQ. Each call is a firmware command that sleeps and may fail.
 */
#include <rdma/ib_dim.h>

#include "cq.h"
#include "kernel_dim.h"

/* An adapter has one command queue for all of its CQs and QPs. */
#define COMMAND_GAP_MSECS 10

static const struct ib_dim_hw_setting unmoderated;

static bool same(struct ib_dim_hw_setting a, struct ib_dim_hw_setting b)
{
	return a.count == b.count && a.usecs == b.usecs;
}

static int program(struct ib_dim_cq *cq, struct ib_dim_hw_setting setting)
{
	struct ib_dim_hardware *hw = &cq->hw;
	int err;

	lockdep_assert_held(&hw->lock);

	hw->commands++;
	err = cq->dev->driver.modify_cq(cq->ibcq, setting.count, setting.usecs);
	if (err)
		hw->failures++;
	else
		hw->programmed = setting;
	return err;
}

static void restore_consumers_setting(struct ib_dim_cq *cq)
{
	struct ib_dim_hardware *hw = &cq->hw;

	if (!hw->dirty)
		return;
	hw->dirty = program(cq, hw->consumers);
	if (hw->dirty)
		ibdev_warn_ratelimited(cq->dev->ibdev,
				       "ib_dim: cqn %u: modify_cq failed; the adapter keeps its last setting\n",
				       cq->ibcq->res.id);
}

static void apply_wanted(struct work_struct *work)
{
	struct ib_dim_cq *cq = container_of(work, struct ib_dim_cq, hw.work.work);
	struct ib_dim_hardware *hw = &cq->hw;
	struct ib_dim_hw_setting wanted;
	int err = 0;

	spin_lock_irq(&cq->lock);
	wanted = hw->wanted;
	hw->next_command_at = jiffies + msecs_to_jiffies(COMMAND_GAP_MSECS);
	spin_unlock_irq(&cq->lock);

	mutex_lock(&hw->lock);
	if (!same(wanted, hw->programmed)) {
		err = program(cq, wanted);
		if (err)
			restore_consumers_setting(cq);
		else
			hw->dirty = true;
	}
	mutex_unlock(&hw->lock);
	if (!err)
		return;

	ibdev_warn_ratelimited(cq->dev->ibdev,
			       "ib_dim: cqn %u: modify_cq failed (%pe); moderating in software\n",
			       cq->ibcq->res.id, ERR_PTR(err));
	spin_lock_irq(&cq->lock);
	hw->in_use = false;
	ib_dim_cq_report_at(cq, 0, 0);
	spin_unlock_irq(&cq->lock);
}

void ib_dim_hardware_init(struct ib_dim_cq *cq)
{
	mutex_init(&cq->hw.lock);
	INIT_DELAYED_WORK(&cq->hw.work, apply_wanted);
}

/*
 * Carry out cq->decision.
 *
 * Return: false if that is the software actuator's job.
 */
bool ib_dim_hardware_request(struct ib_dim_cq *cq)
{
	const struct ib_cq_caps *caps = &cq->dev->ibdev->attrs.cq_caps;
	struct ib_dim_hardware *hw = &cq->hw;
	struct ib_dim_hw_setting wanted = {};
	long wait;

	lockdep_assert_held(&cq->lock);

	if (!hw->in_use)
		return false;
	if (cq->decision.hold_ns) {
		wanted.count = min_t(u32, cq->decision.count,
				     caps->max_cq_moderation_count);
		wanted.usecs = min_t(u32, cq->decision.hold_ns / NSEC_PER_USEC,
				     caps->max_cq_moderation_period);
	}
	if (!same(wanted, hw->wanted)) {
		hw->wanted = wanted;
		wait = hw->next_command_at - jiffies;
		queue_delayed_work(system_unbound_wq, &hw->work, max(wait, 0L));
	}
	return true;
}

/* mlx5 has the op even where the firmware lacks the feature; cq_caps tells. */
static bool can_moderate(struct ib_dim_dev *dev)
{
	return dev->driver.modify_cq &&
	       dev->ibdev->attrs.cq_caps.max_cq_moderation_period;
}

/* The policy is paused, so nothing queues the work again. */
static void stop_actuating(struct ib_dim_cq *cq)
{
	cancel_delayed_work_sync(&cq->hw.work);
	spin_lock_irq(&cq->lock);
	cq->hw.in_use = false;
	cq->hw.wanted = unmoderated;
	spin_unlock_irq(&cq->lock);

	mutex_lock(&cq->hw.lock);
	restore_consumers_setting(cq);
	mutex_unlock(&cq->hw.lock);
}

static void set_taken(struct ib_dim_cq *cq, bool taken)
{
	mutex_lock(&cq->hw.lock);
	cq->hw.taken = taken;
	mutex_unlock(&cq->hw.lock);
}

static void take_from_kernel_dim(struct ib_dim_cq *cq)
{
	if (cq->hw.taken || !cq->kernel_dim)
		return;
	set_taken(cq, true);
	ib_dim_kernel_dim_park(cq);

	/* Whatever it can have programmed would add to our holds. */
	mutex_lock(&cq->hw.lock);
	cq->hw.dirty = can_moderate(cq->dev) ||
		       !same(cq->hw.programmed, unmoderated);
	restore_consumers_setting(cq);
	mutex_unlock(&cq->hw.lock);
}

/* Leave the hardware and the kernel's DIM as they were found. */
void ib_dim_hardware_give_back(struct ib_dim_cq *cq)
{
	stop_actuating(cq);
	if (!cq->hw.taken)
		return;
	set_taken(cq, false);
	ib_dim_kernel_dim_resume(cq);
}

void ib_dim_hardware_configure(struct ib_dim_cq *cq,
			       const struct ib_dim_settings *settings)
{
	lockdep_assert_held(&cq->dev->lock);

	if (settings->policy == IB_DIM_POLICY_OBSERVE) {
		ib_dim_hardware_give_back(cq);
		return;
	}
	stop_actuating(cq);
	take_from_kernel_dim(cq);

	spin_lock_irq(&cq->lock);
	cq->hw.next_command_at = jiffies;
	cq->hw.in_use = can_moderate(cq->dev) &&
			settings->actuator == IB_DIM_ACTUATOR_AUTO &&
			ib_dim_policy_suits_hardware(settings->policy);
	spin_unlock_irq(&cq->lock);
}

/* From the CQ's consumer, whose word is kept, or from the kernel's DIM. */
int ib_dim_hardware_foreign_request(struct ib_dim_cq *cq, u16 count, u16 usecs)
{
	struct ib_dim_hw_setting setting = { .count = count, .usecs = usecs };
	bool from_dim = ib_dim_kernel_dim_is_calling(cq);
	struct ib_dim_hardware *hw = &cq->hw;
	int err = 0;

	mutex_lock(&hw->lock);
	if (from_dim && hw->taken) {
		ib_dim_kernel_dim_halt(cq);
		goto out;
	}
	err = cq->dev->driver.modify_cq(cq->ibcq, count, usecs);
	if (err)
		goto out;
	hw->programmed = setting;
	hw->dirty = false;
	if (!from_dim)
		hw->consumers = setting;
out:
	mutex_unlock(&hw->lock);
	return err;
}
