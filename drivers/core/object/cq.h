/* SPDX-License-Identifier: GPL-2.0 */
/* The record of a kernel CQ. device.h has the rules. */
#ifndef IB_DIM_OBJECT_CQ_H
#define IB_DIM_OBJECT_CQ_H

#include "device.h"

#define IB_DIM_OWNERS_LEN 44

struct ib_dim_cq {
	struct ib_dim_entry entry;
	struct ib_dim_dev *dev;
	struct ib_cq *ibcq;
	ib_comp_handler schedule_poller;	/* ib_core's handler */

	/* The rest is under dev->lock. */
	unsigned int nr_qp_ends;	/* a QP counts once for each of its rings */
	char owners[IB_DIM_OWNERS_LEN];
	struct list_head dev_node;
};

static __always_inline struct ib_dim_cq *ib_dim_cq_find(const struct ib_cq *ibcq)
{
	return ib_dim_index_find(&ib_dim_object_index, ibcq);
}

/* From any context. For a managed CQ. */
static inline void ib_dim_cq_schedule_poller(const struct ib_dim_cq *cq)
{
	cq->schedule_poller(cq->ibcq, cq->ibcq->cq_context);
}

bool ib_dim_cq_is_drivers(const struct ib_cq *ibcq);
const char *ib_dim_cq_why_left_alone(struct ib_cq *ibcq);
bool ib_dim_cq_poller_busy(struct ib_cq *ibcq);
void ib_dim_cq_cancel_poller(struct ib_cq *ibcq);

void ib_dim_cq_add(struct ib_dim_cq *cq, struct ib_dim_dev *dev, struct ib_cq *ibcq);
void ib_dim_cq_add_user(struct ib_dim_cq *cq, const char *owner);
void ib_dim_cq_remove_user(struct ib_dim_cq *cq);
void ib_dim_cq_remove(struct ib_dim_cq *cq);
void ib_dim_cq_disown_all(struct ib_dim_dev *dev);
void ib_dim_cq_free_all(struct ib_dim_dev *dev);

#endif /* IB_DIM_OBJECT_CQ_H */
