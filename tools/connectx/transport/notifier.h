/* SPDX-License-Identifier: GPL-2.0 */
/* When a CQ raises its event: arming and moderation, whatever the driver. */
#ifndef TRANSPORT_NOTIFIER_H
#define TRANSPORT_NOTIFIER_H

#include "machine/clock.h"

/* Counts of entries wrap here, as the drivers' indices do. */
#define CQ_INDEX_MASK 0xffffff

enum arming { DISARMED, ARMED_FOR_SOLICITED, ARMED_FOR_ANY };

struct notifier {
	/* The front end sets these. */
	void (*fire)(struct notifier *notifier);
	u32 period_usecs;
	u32 max_count;
	bool period_from_completion;	/* and not from the last event */

	enum arming arming;
	u32 produced;
	u32 consumed;		/* as of the last arming */
	u32 solicited;		/* the count up to the last such entry, or consumed */
	u32 notified;		/* the count at the last event */
	s64 fired_ns;
	s64 first_unseen_ns;
	struct alarm timer;
};

void notifier_add_entry(struct notifier *notifier, bool solicited_or_failed);
void notifier_arm(struct notifier *notifier, enum arming arming, u32 consumed);
void notifier_update(struct notifier *notifier);
void notifier_stop(struct notifier *notifier);

#endif /* TRANSPORT_NOTIFIER_H */
