// SPDX-License-Identifier: GPL-2.0
/*
 * NetEffect's moderation timer. After an interrupt the adapter masks all of its
 * CQs and serves them from one periodic timer, until that has ticked a few times
 * with nothing to do. The period is fixed, or tuned by the Ethernet traffic:
 * RDMA completions are delayed like any other, but have no say.
 *
 * Here the ticks are a grid to which each CQ rounds its own timer up. Timers
 * that expire together share an interrupt; an empty tick raises none.
 */
#include "hcasim.h"

enum {
	NES_DRV_OPT_NO_MODERATION = 0x100,
	/* The tuned timer takes over after a batch larger than this. */
	ENGAGE_BATCH = 4,
	FIXED_IDLE_TICKS = 2,
	TUNED_IDLE_TICKS = 10,
};

void hcasim_throttle_init(struct hcasim_throttle *throttle,
			  const struct hcasim_settings *set)
{
	spin_lock_init(&throttle->lock);
	nes_tuner_init(&throttle->tuner);
	throttle->fixed_usecs = set->interrupt_mod_interval;
	throttle->enabled = throttle->fixed_usecs ||
			    !(set->nes_drv_opt & NES_DRV_OPT_NO_MODERATION);
}

static u32 period_ns(const struct hcasim_throttle *throttle)
{
	return (throttle->fixed_usecs ?: throttle->tuner.usecs) * NSEC_PER_USEC;
}

static u64 last_tick_by(const struct hcasim_throttle *throttle, u64 at_ns)
{
	u64 since_ns = max(at_ns, throttle->tick_at_ns) - throttle->tick_at_ns;
	u32 period = period_ns(throttle);

	return throttle->tick_at_ns + div_u64(since_ns, period) * period;
}

/* When an interrupt that is due at @at_ns will be let through. */
u64 hcasim_throttle_delay(struct hcasim_throttle *throttle, u64 at_ns)
{
	if (!throttle->enabled)
		return at_ns;

	spin_lock(&throttle->lock);
	if (at_ns < throttle->masked_until_ns)
		at_ns = last_tick_by(throttle, at_ns) + period_ns(throttle);
	spin_unlock(&throttle->lock);
	return at_ns;
}

static void start_period(struct hcasim_throttle *throttle, u64 at_ns, bool masked)
{
	u32 idle_ticks = FIXED_IDLE_TICKS;

	if (!throttle->fixed_usecs) {
		u32 batch = atomic_xchg(&throttle->nr_frames, 0);

		nes_tuner_update(&throttle->tuner, batch);
		if (!masked && batch <= ENGAGE_BATCH)
			return;
		idle_ticks = TUNED_IDLE_TICKS;
	}
	throttle->tick_at_ns = at_ns;
	throttle->masked_until_ns = at_ns + (u64)idle_ticks * period_ns(throttle);
}

void hcasim_throttle_interrupt(struct hcasim_throttle *throttle, u64 now_ns)
{
	if (!throttle->enabled)
		return;

	spin_lock(&throttle->lock);
	if (now_ns >= throttle->masked_until_ns + period_ns(throttle)) {
		start_period(throttle, now_ns, false);
	} else {
		u64 tick_at_ns = last_tick_by(throttle, now_ns);

		/* Several CQs may be served by one tick. */
		if (tick_at_ns != throttle->tick_at_ns)
			start_period(throttle, tick_at_ns, true);
	}
	spin_unlock(&throttle->lock);
}
