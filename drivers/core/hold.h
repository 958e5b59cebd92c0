/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_HOLD_H
#define IB_DIM_HOLD_H

#include <linux/hrtimer.h>

struct ib_dim_cq;

enum ib_dim_release {
	IB_DIM_RELEASE_TIMER,
	IB_DIM_RELEASE_POST,	/* from the submit path, with no interrupt */
	IB_DIM_RELEASE_EARLY,	/* a QP stopped, or the settings changed */
	IB_DIM_NR_RELEASES
};

/* Under cq->lock; the data path uses the first four as hints without it. */
struct ib_dim_hold {
	bool in_use;		/* as the actuator of a period that is not 0 */
	bool active;
	u32 posts_left;		/* that will end it, or 0 */
	u64 due_ns;		/* from when a post may end it, or U64_MAX */
	u32 unreported_ns;	/* the last hold, until the policy has heard of it */
	u64 began_ns;
	struct hrtimer timer;

	u64 releases[IB_DIM_NR_RELEASES];
	u64 total_ns;
	u64 longest_ns;
};

void ib_dim_hold_init(struct ib_dim_cq *cq);
void ib_dim_hold_begin(struct ib_dim_cq *cq, u64 now_ns, u32 hold_ns);
void ib_dim_hold_saw_post(struct ib_dim_cq *cq);
void ib_dim_hold_end_early(struct ib_dim_cq *cq);
void ib_dim_hold_finish(struct ib_dim_cq *cq);

#endif /* IB_DIM_HOLD_H */
