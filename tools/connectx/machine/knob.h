/* SPDX-License-Identifier: GPL-2.0 */
/* Settings, faults and counters, by name. Documentation/connectx.md lists them. */
#ifndef MACHINE_KNOB_H
#define MACHINE_KNOB_H

#include "machine/base.h"

struct knob {
	const char *name;
	u64 *value;
	u64 min;
	u64 max;		/* 0 for what can only be read */
	void (*changed)(void);	/* optional */
};

#define SETTING(variable, max, changed) { G_STRINGIFY(variable), &(variable), 0, max, changed }
#define COUNTER(variable) SETTING(variable, 0, NULL)

/* Once in a file. */
#define ADD_KNOBS(...)							\
	static const struct knob knobs[];				\
	static at_load void add_knobs(void)				\
	{								\
		knobs_add(knobs);					\
	}								\
	static const struct knob knobs[] = { __VA_ARGS__, {} }

void knobs_add(const struct knob *list);
char *knobs_answer(const char *request);

#endif /* MACHINE_KNOB_H */
