// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping out of the way of ib_core's own DIM, and it out of ours.
 *
 * rdma_dim() takes no step in state DIM_APPLY_NEW_PROFILE, where it waits for
 * its work item. Entering that state without queueing the work parks it, and
 * leaving it restarts it. The work is never queued from here, since nothing
 * would keep the CQ alive for it.
 *
 * A parked DIM still reads the clock at every poll, so it is also hidden from
 * the poller, until the CQ is given back and ib_free_cq() has to find it.
 */
#include <linux/dim.h>

#include "kernel_dim.h"

/* Its work may have gone to the driver before the CQ had a record. */
void ib_dim_kernel_dim_await_command(struct ib_dim_moderated_cq *mcq)
{
	if (mcq->kernel_dim)
		flush_work(&mcq->kernel_dim->work);
}

bool ib_dim_kernel_dim_is_calling(struct ib_dim_moderated_cq *mcq)
{
	return mcq->kernel_dim && current_work() == &mcq->kernel_dim->work;
}

/* A running poller can undo this, so a later modify_cq from it is refused. */
void ib_dim_kernel_dim_halt(struct ib_dim_moderated_cq *mcq)
{
	WRITE_ONCE(mcq->kernel_dim->state, DIM_APPLY_NEW_PROFILE);
}

void ib_dim_kernel_dim_park(struct ib_dim_moderated_cq *mcq)
{
	ib_dim_kernel_dim_halt(mcq);
	spin_lock_irq(&mcq->lock);
	mcq->hide_kernel_dim = true;
	spin_unlock_irq(&mcq->lock);
}

/* Only from the poller, which tests the pointer and then reads it again. */
void ib_dim_kernel_dim_hide(struct ib_dim_moderated_cq *mcq)
{
	lockdep_assert_held(&mcq->lock);

	WRITE_ONCE(mcq->cq.ibcq->dim, NULL);
	mcq->hide_kernel_dim = false;
}

/* What the adapter has, as far as the DIM knows. */
struct ib_dim_hw_setting ib_dim_kernel_dim_setting(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_profile profile;

	profile = ib_dim_classic_profiles[READ_ONCE(mcq->kernel_dim->profile_ix)];
	return (struct ib_dim_hw_setting) { .count = profile.count, .usecs = profile.usecs };
}

void ib_dim_kernel_dim_resume(struct ib_dim_moderated_cq *mcq)
{
	spin_lock_irq(&mcq->lock);
	mcq->hide_kernel_dim = false;
	WRITE_ONCE(mcq->cq.ibcq->dim, mcq->kernel_dim);
	spin_unlock_irq(&mcq->lock);
	WRITE_ONCE(mcq->kernel_dim->state, DIM_START_MEASURE);
}
