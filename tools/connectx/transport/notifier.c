// SPDX-License-Identifier: GPL-2.0
/*
 * An armed CQ has an event to give as soon as it holds an entry of the kind
 * asked for, even one from before the arming. Moderation puts that off until
 * so many entries wait, or until a period has passed. No public text says
 * exactly when firmware starts the period, so there are both rules.
 */
#include "transport/notifier.h"

#include "machine/knob.h"

/* For every CQ, whatever its driver says: a peer for benchmarks. */
static u64 forced_usecs, forced_count;
static u64 period_from_completion;
static u64 ignore_solicited;
static u64 cq_events;

ADD_KNOBS(SETTING(forced_usecs, 4095, NULL),
	  SETTING(forced_count, 65535, NULL),
	  SETTING(period_from_completion, 1, NULL),
	  SETTING(ignore_solicited, 1, NULL),
	  COUNTER(cq_events));

static u32 unseen(const struct notifier *notifier, u32 count)
{
	return (count - notifier->consumed) & CQ_INDEX_MASK;
}

static bool has_event(const struct notifier *notifier)
{
	bool any = notifier->arming == ARMED_FOR_ANY || ignore_solicited;

	return notifier->arming && unseen(notifier, any ? notifier->produced : notifier->solicited);
}

static s64 due_ns(const struct notifier *notifier)
{
	s64 usecs = forced_usecs ?: notifier->period_usecs;
	u32 count = forced_usecs ? forced_count : notifier->max_count;

	if (!usecs || (count && unseen(notifier, notifier->produced) >= count))
		return 0;
	if (notifier->period_from_completion || period_from_completion)
		return notifier->first_unseen_ns + usecs * NSEC_PER_USEC;
	return notifier->fired_ns + usecs * NSEC_PER_USEC;
}

static void period_ended(struct alarm *alarm)
{
	notifier_update(container_of(alarm, struct notifier, timer));
}

/* After any change, to the moderation too. */
void notifier_update(struct notifier *notifier)
{
	s64 now_ns;

	if (!has_event(notifier))
		return;
	now_ns = clock_now_ns();
	if (due_ns(notifier) > now_ns) {
		notifier->timer.ring = period_ended;
		alarm_set(&notifier->timer, due_ns(notifier));
		return;
	}

	notifier_stop(notifier);
	notifier->notified = notifier->produced;
	notifier->fired_ns = now_ns;
	cq_events++;
	notifier->fire(notifier);
}

void notifier_add_entry(struct notifier *notifier, bool solicited_or_failed)
{
	if (notifier->produced == notifier->notified || !unseen(notifier, notifier->produced))
		notifier->first_unseen_ns = clock_now_ns();
	notifier->produced = (notifier->produced + 1) & CQ_INDEX_MASK;
	if (solicited_or_failed)
		notifier->solicited = notifier->produced;
	notifier_update(notifier);
}

/* Arming for any entry stands until the event, whatever is asked for later. */
void notifier_arm(struct notifier *notifier, enum arming arming, u32 consumed)
{
	if (unseen(notifier, notifier->solicited) < unseen(notifier, consumed))
		notifier->solicited = consumed;
	notifier->consumed = consumed;
	notifier->arming = MAX(notifier->arming, arming);
	notifier_update(notifier);
}

void notifier_stop(struct notifier *notifier)
{
	notifier->arming = DISARMED;
	alarm_cancel(&notifier->timer);
}
