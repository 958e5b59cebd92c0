// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping out of the way of ib_core's own DIM, and it out of ours.
 *
 * rdma_dim() takes no step in state DIM_APPLY_NEW_PROFILE, where it waits for
 * its work item. Entering that state without queueing the work parks it, and
 * queueing the work later both restarts it and restores its hardware setting.
 *
 * A parked DIM still reads the clock at every poll, so it is also hidden from
 * the poller, until the CQ is given back and ib_free_cq() has to find it.
 */
#include <linux/dim.h>
#include <linux/slab.h>

#include "kernel_dim.h"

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

/*
 * ib_alloc_cq() arms a new CQ once, before anyone else can know of it. If it has
 * just given the CQ a DIM only because we hold the switch on, take that away.
 */
void ib_dim_kernel_dim_check_new(struct ib_dim_dev *dev, struct ib_cq *ibcq)
{
	if (dev->found_use_cq_dim || ibcq->res.valid || atomic_read(&ibcq->usecnt))
		return;
	kfree(ibcq->dim);
	ibcq->dim = NULL;
}

/* Its work may have gone to the driver before the CQ had a record. */
void ib_dim_kernel_dim_await_command(struct ib_dim_cq *cq)
{
	if (cq->kernel_dim)
		flush_work(&cq->kernel_dim->work);
}

bool ib_dim_kernel_dim_is_calling(struct ib_dim_cq *cq)
{
	return cq->kernel_dim && current_work() == &cq->kernel_dim->work;
}

/* A running poller can undo this, so a later modify_cq from it is refused. */
void ib_dim_kernel_dim_halt(struct ib_dim_cq *cq)
{
	WRITE_ONCE(cq->kernel_dim->state, DIM_APPLY_NEW_PROFILE);
}

void ib_dim_kernel_dim_park(struct ib_dim_cq *cq)
{
	ib_dim_kernel_dim_halt(cq);
	spin_lock_irq(&cq->lock);
	cq->hide_kernel_dim = true;
	spin_unlock_irq(&cq->lock);
}

/* Only from the poller, which tests the pointer and then reads it again. */
void ib_dim_kernel_dim_hide(struct ib_dim_cq *cq)
{
	lockdep_assert_held(&cq->lock);

	WRITE_ONCE(cq->ibcq->dim, NULL);
	cq->hide_kernel_dim = false;
}

/*
 * Neither this nor parking waits for the work: QPs come and go on workqueues
 * that serve memory reclaim, and those may not wait for an ordinary one.
 */
void ib_dim_kernel_dim_resume(struct ib_dim_cq *cq)
{
	spin_lock_irq(&cq->lock);
	cq->hide_kernel_dim = false;
	WRITE_ONCE(cq->ibcq->dim, cq->kernel_dim);
	spin_unlock_irq(&cq->lock);
	schedule_work(&cq->kernel_dim->work);
}
