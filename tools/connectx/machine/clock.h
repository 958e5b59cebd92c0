/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's clock, and alarms on it. The model must use no QEMU timer of its own. */
#ifndef MACHINE_CLOCK_H
#define MACHINE_CLOCK_H

#include "machine/base.h"

/* Needs only .ring to be set. */
struct alarm {
	void (*ring)(struct alarm *alarm);
	s64 at_ns;

	QTAILQ_ENTRY(alarm) node;
};

void clock_begin(void);
s64 clock_now_ns(void);
void alarm_set(struct alarm *alarm, s64 at_ns);
void alarm_cancel(struct alarm *alarm);

static inline bool alarm_is_set(const struct alarm *alarm)
{
	return QTAILQ_IN_USE(alarm, node);
}

#endif /* MACHINE_CLOCK_H */
