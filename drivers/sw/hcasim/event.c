// SPDX-License-Identifier: GPL-2.0
/*
 * Completion events: arming, hardware moderation, and the interrupt.
 *
 * The time of every CQE is known when it is written, so the time of the
 * interrupt is too. It is worked out again whenever something could bring it
 * forward, and the timer is touched only if that did. It is never put back: as
 * with hardware, polling a completion does not recall its interrupt.
 */
#include <linux/delay.h>

#include "hcasim.h"

/* The moderation in force: what configfs imposes, or else the CQ's own. */
void hcasim_event_moderation(struct hcasim_cq *cq, u32 *count, u32 *usecs)
{
	const struct hcasim_settings *set = hcasim_settings(cq->ibcq.device);

	*count = READ_ONCE(set->cq_count);
	*usecs = READ_ONCE(set->cq_usecs);
	if (!*count && !*usecs) {
		*count = cq->count;
		*usecs = cq->usecs;
	}
}

/* The index of the first CQE that the CQ is armed for, or cq->head. */
static u32 find_trigger(struct hcasim_cq *cq)
{
	u32 index = cq->first_new;

	if (cq->armed == HCASIM_ARMED_ANY)
		return index;
	while (index != cq->head && !hcasim_cqe(cq, index)->solicited &&
	       hcasim_cqe(cq, index)->status == IB_WC_SUCCESS)
		index++;
	return index;
}

/* The period or the count ends the wait, whichever is reached first. */
static u64 moderated_time(struct hcasim_cq *cq, u32 trigger)
{
	const struct hcasim_settings *set = hcasim_settings(cq->ibcq.device);
	u64 at_ns = hcasim_cqe(cq, trigger)->visible_at_ns;
	u32 count, usecs;
	u64 period_ns;

	hcasim_event_moderation(cq, &count, &usecs);
	if (!usecs)
		return at_ns;

	period_ns = (u64)usecs * NSEC_PER_USEC;
	if (set->moderation == HCASIM_MODERATION_FROM_COMPLETION)
		at_ns += period_ns;
	else
		at_ns = max(at_ns, cq->last_event_at_ns + period_ns);

	if (count && cq->head - trigger >= count)
		at_ns = min(at_ns,
			    hcasim_cqe(cq, trigger + count - 1)->visible_at_ns);
	return at_ns;
}

/*
 * No call starts an hrtimer on another CPU, and asking that CPU to would cost
 * an interrupt that hardware does not raise. So the interrupt comes where the
 * CQ was armed or the work was posted, whatever the CQ's vector.
 * Under PREEMPT_RT the timer runs in a thread, as a driver's handler would.
 */
static void interrupt_by(struct hcasim_cq *cq, u64 at_ns)
{
	if (at_ns >= cq->event_at_ns)
		return;
	cq->event_at_ns = at_ns;
	hrtimer_start(&cq->timer, ns_to_ktime(at_ns),
		      HRTIMER_MODE_ABS_PINNED);
}

void hcasim_event_schedule(struct hcasim_cq *cq)
{
	struct hcasim_throttle *throttle = &to_hcasim(cq->ibcq.device)->throttle;
	u32 trigger;

	lockdep_assert_held(&cq->lock);
	if (!cq->armed)
		return;
	trigger = find_trigger(cq);
	if (trigger == cq->head)
		return;
	interrupt_by(cq, hcasim_throttle_delay(throttle, moderated_time(cq, trigger)));
}

static void call_handler(struct hcasim_cq *cq)
{
	if (cq->ibcq.comp_handler)
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
}

static void event_tasklet(struct tasklet_struct *tasklet)
{
	call_handler(container_of(tasklet, struct hcasim_cq, tasklet));
}

static void event_work(struct work_struct *work)
{
	/* As in rdmavt: a softirq that the handler raises runs straight away. */
	local_bh_disable();
	call_handler(container_of(work, struct hcasim_cq, event_work));
	local_bh_enable();
}

/* Disarm, and tell whether the handler is to hear of it. */
static bool take_event(struct hcasim_cq *cq)
{
	struct hcasim_dev *dev = to_hcasim(cq->ibcq.device);

	/* Cancelled, or started again while this expiry waited for the lock. */
	if (cq->event_at_ns == HCASIM_NEVER || hrtimer_is_queued(&cq->timer))
		return false;

	cq->event_at_ns = HCASIM_NEVER;
	cq->clock_ns = ktime_get_ns();
	if (dev->family->no_empty_events && !cq->forced &&
	    !hcasim_cq_nr_visible(cq, 1)) {
		hcasim_event_schedule(cq);
		return false;
	}

	cq->forced = false;
	cq->armed = HCASIM_UNARMED;
	cq->last_event_at_ns = cq->clock_ns;
	hcasim_throttle_interrupt(&dev->throttle, cq->clock_ns);
	if (hcasim_fault_take(&dev->settings->faults.drop_interrupts))
		return false;
	cq->latched = false;
	cq->nr_events++;
	return true;
}

static enum hrtimer_restart interrupt(struct hrtimer *timer)
{
	struct hcasim_cq *cq = container_of(timer, struct hcasim_cq, timer);
	u32 context = hcasim_settings(cq->ibcq.device)->event_context;
	bool raise;

	spin_lock(&cq->lock);
	raise = take_event(cq);
	if (raise && context == HCASIM_CONTEXT_CQ_LOCK)
		call_handler(cq);
	spin_unlock(&cq->lock);
	if (!raise)
		return HRTIMER_NORESTART;

	if (context == HCASIM_CONTEXT_HARDIRQ)
		call_handler(cq);
	else if (context == HCASIM_CONTEXT_TASKLET)
		tasklet_schedule(&cq->tasklet);
	else if (context == HCASIM_CONTEXT_WORKQUEUE)
		queue_work(hcasim_data_workqueue, &cq->event_work);
	return HRTIMER_NORESTART;
}

static void arm(struct hcasim_cq *cq, enum ib_cq_notify_flags flags, u32 ignore)
{
	enum hcasim_armed wanted = flags & IB_CQ_NEXT_COMP ?
				   HCASIM_ARMED_ANY : HCASIM_ARMED_SOLICITED;

	if (wanted <= cq->armed)
		return;
	cq->armed = wanted;
	cq->first_new = cq->tail + ignore;
	hcasim_event_schedule(cq);
}

int hcasim_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct hcasim_settings *set = hcasim_settings(ibcq->device);
	bool report = flags & IB_CQ_REPORT_MISSED_EVENTS;
	struct hcasim_cq *cq = to_hcasim_cq(ibcq);
	unsigned long irq_flags;
	u32 waiting;

	if (hweight32(flags & IB_CQ_SOLICITED_MASK) != 1)
		return -EINVAL;
	if (hcasim_fault_take(&set->faults.fail_req_notify_cq))
		return -EIO;

	spin_lock_irqsave(&cq->lock, irq_flags);
	waiting = hcasim_cq_nr_visible(cq, U32_MAX);
	switch (set->arming) {
	case HCASIM_ARMING_EVENT:
		report = false;
		fallthrough;
	case HCASIM_ARMING_REPORT_EVENT:
		arm(cq, flags, 0);
		break;
	case HCASIM_ARMING_REPORT_LATCHED:
		if (!cq->latched || cq->armed)
			arm(cq, flags, waiting);
		cq->latched = true;
		break;
	case HCASIM_ARMING_REPORT_UNARMED:
		if (report && waiting)
			break;
		fallthrough;
	default:
		arm(cq, flags, waiting);
	}
	spin_unlock_irqrestore(&cq->lock, irq_flags);

	if (!report)
		return 0;
	return set->arming == HCASIM_ARMING_COUNT ? waiting : !!waiting;
}

int hcasim_modify_cq(struct ib_cq *ibcq, u16 count, u16 usecs)
{
	struct hcasim_dev *dev = to_hcasim(ibcq->device);
	u32 command_usecs = READ_ONCE(dev->settings->modify_cq_usecs);
	struct hcasim_cq *cq = to_hcasim_cq(ibcq);

	might_sleep();
	spin_lock_irq(&cq->lock);
	cq->nr_modify_calls++;
	spin_unlock_irq(&cq->lock);

	if (dev->settings->moderation == HCASIM_MODERATION_UNSUPPORTED)
		return -EOPNOTSUPP;
	if (usecs > dev->family->max_cq_usecs)
		return -EINVAL;
	if (command_usecs)
		usleep_range(command_usecs, command_usecs + command_usecs / 8);
	if (hcasim_fault_take(&dev->settings->faults.fail_modify_cq))
		return -EIO;

	spin_lock_irq(&cq->lock);
	WARN_ONCE(cq->destroyed, "modify_cq of a destroyed CQ\n");
	cq->count = count;
	cq->usecs = usecs;
	hcasim_event_schedule(cq);
	spin_unlock_irq(&cq->lock);
	return 0;
}

/*
 * Interrupt once on every CQ that has a handler ready. A CQ with no QP may be
 * half made or half freed, and ib_core warns of any event on a direct one.
 */
void hcasim_event_fire_unarmed(struct hcasim_dev *dev)
{
	struct hcasim_cq *cq;

	mutex_lock(&dev->mutex);
	list_for_each_entry(cq, &dev->cqs, entry) {
		if (!cq->nr_queues || cq->ibcq.poll_ctx == IB_POLL_DIRECT)
			continue;
		spin_lock_irq(&cq->lock);
		cq->forced = true;
		interrupt_by(cq, ktime_get_ns());
		spin_unlock_irq(&cq->lock);
	}
	mutex_unlock(&dev->mutex);
}

/* Wait out the events of a CQ that no QP uses. It stays armed if it was. */
void hcasim_event_quiesce(struct hcasim_cq *cq)
{
	lockdep_assert_held(&to_hcasim(cq->ibcq.device)->mutex);

	spin_lock_irq(&cq->lock);
	cq->event_at_ns = HCASIM_NEVER;
	spin_unlock_irq(&cq->lock);
	hrtimer_cancel(&cq->timer);
	tasklet_kill(&cq->tasklet);
	flush_work(&cq->event_work);
}

void hcasim_event_init(struct hcasim_cq *cq)
{
	cq->event_at_ns = HCASIM_NEVER;
	hrtimer_setup(&cq->timer, interrupt, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED);
	tasklet_setup(&cq->tasklet, event_tasklet);
	INIT_WORK(&cq->event_work, event_work);
}
