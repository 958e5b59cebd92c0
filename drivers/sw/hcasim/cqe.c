// SPDX-License-Identifier: GPL-2.0
/* The adapter's side of a CQ: a ring of CQEs, in the order in which they become visible. */
#include "hcasim.h"

void hcasim_cq_push(struct hcasim_cq *cq, const struct hcasim_cqe *cqe)
{
	u32 index;

	lockdep_assert_irqs_disabled();
	spin_lock(&cq->lock);
	if (unlikely(cq->head - cq->tail > cq->mask)) {
		if (!cq->overflowed)
			queue_work(hcasim_workqueue, &cq->overflow_work);
		cq->overflowed = true;
		goto out;
	}

	/* A receive overtakes the acknowledgements that are still under way. */
	for (index = cq->head++; index != cq->tail; index--) {
		struct hcasim_cqe *before = hcasim_cqe(cq, index - 1);

		if (before->visible_at_ns <= cqe->visible_at_ns)
			break;
		*hcasim_cqe(cq, index) = *before;
	}
	*hcasim_cqe(cq, index) = *cqe;
	hcasim_event_schedule(cq);
out:
	spin_unlock(&cq->lock);
}

/* Remove the CQEs of a QP that is being reset or destroyed. */
void hcasim_cq_purge(struct hcasim_cq *cq, struct hcasim_qp *qp)
{
	u32 index, kept, first_new;

	spin_lock_irq(&cq->lock);
	first_new = cq->first_new;
	kept = cq->tail;
	for (index = cq->tail; index != cq->head; index++) {
		if (hcasim_cqe(cq, index)->qp != qp)
			*hcasim_cqe(cq, kept++) = *hcasim_cqe(cq, index);
		else if ((s32)(index - first_new) < 0)
			cq->first_new--;
	}
	cq->head = kept;
	spin_unlock_irq(&cq->lock);
}
