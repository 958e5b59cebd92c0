/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_MODERATE_PROBE_H
#define IB_DIM_MODERATE_PROBE_H

#include "state.h"

static inline struct ib_dim_activity ib_dim_activity(const struct ib_dim_moderated_cq *mcq)
{
	return (struct ib_dim_activity) {
		.completions = READ_ONCE(mcq->poller.completions),
		.events = READ_ONCE(mcq->interrupt.events),
	};
}

static inline bool ib_dim_silent_since(const struct ib_dim_moderated_cq *mcq,
				       const struct ib_dim_activity *then)
{
	struct ib_dim_activity now = ib_dim_activity(mcq);

	return now.completions == then->completions && now.events == then->events;
}

/* Changes whenever anybody polls the CQ. */
static inline u64 ib_dim_polls(const struct ib_dim_moderated_cq *mcq)
{
	return READ_ONCE(mcq->poller.polls);
}

void ib_dim_probe_start(struct ib_dim_moderated_cq *mcq,
			const struct ib_dim_activity *at_rest);
bool ib_dim_probe_round_ended(struct ib_dim_moderated_cq *mcq);
void ib_dim_probe_resume(struct ib_dim_moderated_cq *mcq);
void ib_dim_probe_finish(struct ib_dim_moderated_cq *mcq);

#endif /* IB_DIM_MODERATE_PROBE_H */
