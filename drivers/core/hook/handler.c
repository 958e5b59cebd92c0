// SPDX-License-Identifier: GPL-2.0
/* The wrapper of an attached CQ's completion handler. */
#include "handler.h"
#include "moderate/datapath.h"

/*
 * A driver loads this function's address with no barrier, so nothing may be
 * assumed here but what the index shows.
 */
static void wrap_comp_handler(struct ib_cq *ibcq, void *cq_context)
{
	struct ib_dim_cq *cq = ib_dim_cq_find(ibcq);
	ib_comp_handler handler;

	if (unlikely(!cq)) {
		/*
		 * Either the record has gone, and ib_core's handler is back, or
		 * it is so new that only a second look will find it. Pairs with
		 * the barriers in ib_dim_wrap_handler() and ib_dim_unwrap_handler().
		 */
		smp_rmb();
		handler = READ_ONCE(ibcq->comp_handler);
		/* The same, for that second look. */
		smp_rmb();
		handler(ibcq, cq_context);
	} else if (ib_dim_moderate_event(to_mcq(cq))) {
		cq->schedule_poller(ibcq, cq_context);
	}
}

void ib_dim_wrap_handler(struct ib_dim_cq *cq)
{
	/* The record is in the index first; see wrap_comp_handler(). */
	smp_store_release(&cq->ibcq->comp_handler, wrap_comp_handler);
}

void ib_dim_unwrap_handler(struct ib_dim_cq *cq)
{
	WRITE_ONCE(cq->ibcq->comp_handler, cq->schedule_poller);
	/* The record leaves the index afterwards; see wrap_comp_handler(). */
	smp_wmb();
}
