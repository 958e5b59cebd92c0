/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_MODERATE_HOLD_H
#define IB_DIM_MODERATE_HOLD_H

#include "state.h"

void ib_dim_hold_init(struct ib_dim_moderated_cq *mcq);
void ib_dim_hold_begin(struct ib_dim_moderated_cq *mcq, u64 now_ns, u32 hold_ns);
void ib_dim_hold_set_backstop_at(struct ib_dim_moderated_cq *mcq, u64 at_ns);
void ib_dim_hold_filled(struct ib_dim_moderated_cq *mcq);
void ib_dim_hold_end_early(struct ib_dim_moderated_cq *mcq);
void ib_dim_hold_finish(struct ib_dim_moderated_cq *mcq);

/* These two are hints, without the lock. */
static inline bool ib_dim_hold_began_here(const struct ib_dim_hold *hold)
{
	return READ_ONCE(hold->cpu) == raw_smp_processor_id();
}

/* Return: when it is due, or 0 if it is not running. */
static __always_inline u64 ib_dim_hold_backstop_ns(const struct ib_dim_moderated_cq *mcq)
{
	return READ_ONCE(mcq->hold.backstop) ? hrtimer_get_expires(&mcq->hold.timer) : 0;
}

static inline void ib_dim_hold_set_backstop(struct ib_dim_moderated_cq *mcq, u32 usecs)
{
	ib_dim_hold_set_backstop_at(mcq, ktime_add_us(ktime_get(), usecs));
}

#endif /* IB_DIM_MODERATE_HOLD_H */
