/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a NetEffect adapter tunes the period of its moderation timer: small
 * batches of completions lengthen it and large ones shorten it, by votes.
 */
#ifndef HCASIM_NES_TUNER_H
#define HCASIM_NES_TUNER_H

#include <linux/minmax.h>
#include <linux/types.h>

enum {
	NES_INITIAL_USECS = 96,
	/* Batch sizes. The low and high ones also bound the period. */
	NES_INITIAL_LOW = 16,
	NES_MIN_LOW = 4,
	NES_TARGET = 64,
	NES_HIGH = 256,
	NES_TREND_FALLS = 16,
	NES_UP_VOTES = 3,
	NES_DOWN_VOTES = 5,
};

struct nes_tuner {
	int usecs;
	u32 low;
	u32 last_batch;
	u32 falls;
	u32 up, down;
};

static inline void nes_tuner_init(struct nes_tuner *tuner)
{
	*tuner = (struct nes_tuner) {
		.usecs = NES_INITIAL_USECS,
		.low = NES_INITIAL_LOW,
	};
}

static inline void nes_tuner_vote(struct nes_tuner *tuner, u32 batch)
{
	tuner->up = batch <= tuner->low ? tuner->up + 1 : 0;
	tuner->down = batch > NES_TARGET ? tuner->down + 1 : 0;
	if (batch > NES_HIGH)
		tuner->usecs -= batch > 2 * NES_HIGH ? 4 : 2;
}

/* @batch is the number of completions since the last call. */
static inline void nes_tuner_update(struct nes_tuner *tuner, u32 batch)
{
	tuner->falls = batch < tuner->last_batch ? tuner->falls + 1 : 0;
	tuner->last_batch = batch;
	if (tuner->falls > NES_TREND_FALLS && batch <= tuner->low &&
	    tuner->low > NES_MIN_LOW) {
		tuner->low /= 2;
		tuner->falls = 0;
		return;
	}

	if (batch > 1)
		nes_tuner_vote(tuner, batch);
	if (tuner->up > NES_UP_VOTES || tuner->down > NES_DOWN_VOTES) {
		tuner->usecs += tuner->up ? 3 : -4;
		tuner->up = 0;
		tuner->down = 0;
	}
	tuner->usecs = clamp_t(int, tuner->usecs, tuner->low, NES_HIGH);
}

#endif /* HCASIM_NES_TUNER_H */
