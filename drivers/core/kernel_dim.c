// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping out of the way of ib_core's own DIM, and it out of ours.
 *
 * rdma_dim() does nothing in state DIM_APPLY_NEW_PROFILE, where it waits for
 * its work item. Entering that state without queueing the work parks it, and
 * queueing the work later both restarts it and restores its hardware setting.
 */
#include <linux/dim.h>

#include "kernel_dim.h"

/* rdma_dim() never enters this tuning state, so it can mark a DIM for good. */
#define NEVER_RESUME DIM_PARKING_TIRED

/*
 * use_cq_dim is the flag behind "rdma dev set X adaptive-moderation". While
 * ib_dim is loaded it switches ib_dim, and it starts out on.
 */
void ib_dim_kernel_dim_borrow_switch(struct ib_dim_dev *dev)
{
	dev->ibdev->use_cq_dim = true;
}

void ib_dim_kernel_dim_return_switch(struct ib_dim_dev *dev)
{
	dev->ibdev->use_cq_dim = dev->found_use_cq_dim;
}

/* A running poller can undo this, so a later modify_cq from it is refused. */
void ib_dim_kernel_dim_halt(struct ib_cq *ibcq)
{
	WRITE_ONCE(ibcq->dim->state, DIM_APPLY_NEW_PROFILE);
}

/*
 * ib_alloc_cq() arms a new CQ once, before it enters restrack. If it has just
 * given the CQ a DIM only because we hold the switch on, that DIM must never
 * run, even after we have gone.
 */
void ib_dim_kernel_dim_check_new(struct ib_dim_dev *dev, struct ib_cq *ibcq)
{
	if (ibcq->dim && !dev->found_use_cq_dim && !ibcq->res.valid) {
		ibcq->dim->tune_state = NEVER_RESUME;
		ib_dim_kernel_dim_halt(ibcq);
	}
}

bool ib_dim_kernel_dim_present(struct ib_cq *ibcq)
{
	return ibcq->dim && ibcq->dim->tune_state != NEVER_RESUME;
}

/* Its work may have gone to the driver before the CQ had a record. */
void ib_dim_kernel_dim_await_command(struct ib_cq *ibcq)
{
	if (ibcq->dim)
		flush_work(&ibcq->dim->work);
}

bool ib_dim_kernel_dim_is_calling(struct ib_cq *ibcq)
{
	return ibcq->dim && current_work() == &ibcq->dim->work;
}

/*
 * Neither this nor parking waits for the work: QPs come and go on workqueues
 * that serve memory reclaim, and those may not wait for an ordinary one.
 */
void ib_dim_kernel_dim_resume(struct ib_cq *ibcq)
{
	schedule_work(&ibcq->dim->work);
}
