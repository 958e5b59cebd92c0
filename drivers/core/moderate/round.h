/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_MODERATE_ROUND_H
#define IB_DIM_MODERATE_ROUND_H

#include "listen.h"
#include "probe.h"

enum ib_dim_arming {
	IB_DIM_ARM_FOR_ANY,
	IB_DIM_ARM_FOR_MARKED,
	IB_DIM_ARM_NOT,		/* the CQ's timer will bring the next poll */
};

void ib_dim_round_take_sample(struct ib_dim_moderated_cq *mcq);
int ib_dim_round_arm_failed(struct ib_dim_moderated_cq *mcq, int err);

/* The poller has emptied the CQ, and asks to arm it. Whoever ends a hold polls again. */
static __always_inline enum ib_dim_arming ib_dim_round_ended(struct ib_dim_moderated_cq *mcq)
{
	bool probed = READ_ONCE(mcq->probe.stage);
	bool is_busy = ib_dim_listen_end(mcq);

	if (unlikely(probed) && ib_dim_probe_round_ended(mcq))
		return IB_DIM_ARM_NOT;
	if (unlikely(ib_dim_sample_is_due(mcq)))
		ib_dim_round_take_sample(mcq);
	if (READ_ONCE(mcq->hold.active))
		return IB_DIM_ARM_NOT;
	/* A probe needs the timer for itself. */
	if (!READ_ONCE(mcq->decision.may_listen) || !is_busy || probed ||
	    !ib_dim_listen_is_safe(mcq))
		return IB_DIM_ARM_FOR_ANY;
	ib_dim_listen_begin(mcq);
	return IB_DIM_ARM_FOR_MARKED;
}

/*
 * After arming for marked messages. Meanwhile the timer may have ended, and a
 * whole round have armed for any, which some drivers then forget.
 *
 * Return: whether the CQ must be polled and armed again.
 */
static inline bool ib_dim_round_lost_backstop(const struct ib_dim_moderated_cq *mcq)
{
	/* Pairs with the lock under which that round's arming was chosen. */
	smp_mb();
	return !READ_ONCE(mcq->hold.backstop);
}

#endif /* IB_DIM_MODERATE_ROUND_H */
