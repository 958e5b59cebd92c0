/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that "top", "metrics" and the summary look at, at one moment. */
#ifndef IBDIM_SAMPLE_H
#define IBDIM_SAMPLE_H

#include "row.h"

/* Start with zeros, and end with sample_free() whatever has failed. */
struct sample {
	double at_secs;
	json_object *devices, *cqs, *stalled_qps;	/* arrays of rows */
};

/* @dev is NULL for every device. Return: false after complaining. */
bool sample_take(struct sample *sample, const char *dev);

/*
 * Wait, and replace @sample with a new one whose devices and managed CQs also
 * have "completions-per-sec", "interrupts-per-sec", "holds-per-sec" and
 * "batch", the completions that a wake-up of the poller found.
 */
bool sample_advance(struct sample *sample, const char *dev, unsigned int msecs);
void sample_free(struct sample *sample);

#endif /* IBDIM_SAMPLE_H */
