/* SPDX-License-Identifier: GPL-2.0 */
/* The records of kernel QPs and SRQs. device.h has the rules. */
#ifndef IB_DIM_OBJECT_QP_H
#define IB_DIM_OBJECT_QP_H

#include <linux/in6.h>

#include "cq.h"
#include "rings.h"

struct ib_dim_srq {
	struct ib_dim_entry entry;
	struct ib_dim_dev *dev;
	struct ib_dim_recv_ring ring;
	struct list_head dev_node;
};

struct ib_dim_qp {
	struct ib_dim_entry entry;
	struct ib_dim_dev *dev;
	struct ib_dim_cq *recv_cq;
	struct ib_dim_recv_ring *recv_ring;	/* its own, or its SRQ's */
	struct ib_dim_rings rings;
	struct ib_dim_cq *send_cq;
	struct ib_qp *ibqp;

	/* The rest is under dev->lock. */
	unsigned int holds_restrack:1;	/* see ib_dim_qp_add() */
	unsigned int closing:1;		/* so it is not queried again */
	unsigned int pins:30;
	struct sockaddr_in6 peer;	/* or a sockaddr_in; a port only on iWARP */
	struct list_head dev_node;
};

static __always_inline struct ib_dim_qp *ib_dim_qp_find(const struct ib_qp *ibqp)
{
	return ib_dim_index_find(&ib_dim_qp_index, ibqp);
}

static inline struct ib_dim_srq *ib_dim_srq_find(const struct ib_srq *ibsrq)
{
	return ib_dim_index_find(&ib_dim_object_index, ibsrq);
}

const char *ib_dim_qp_owner(const struct ib_qp *ibqp);

bool ib_dim_qp_can_be_counted(const struct ib_qp *ibqp);
bool ib_dim_qp_is_whole(const struct ib_qp *ibqp);

void ib_dim_qp_pin(struct ib_dim_qp *qp);
void ib_dim_qp_unpin(struct ib_dim_qp *qp);
struct ib_dim_qp *ib_dim_qp_find_unpinned(struct ib_dim_dev *dev, const struct ib_qp *ibqp);
int ib_dim_qp_query(struct ib_dim_dev *dev, struct ib_qp *ibqp, struct ib_qp_attr *attr);

int ib_dim_qp_add(struct ib_dim_qp *qp, struct ib_qp *ibqp,
		  const struct ib_qp_init_attr *attr, struct ib_dim_cq *send_cq,
		  struct ib_dim_cq *recv_cq);
void ib_dim_qp_remove(struct ib_dim_qp *qp);
void ib_dim_qp_note_peer(struct ib_dim_qp *qp, const struct sockaddr_storage *peer);

void ib_dim_srq_add(struct ib_dim_dev *dev, struct ib_srq *ibsrq, u32 size);
void ib_dim_srq_remove(struct ib_dim_srq *srq);
void ib_dim_srq_lose_count(struct ib_srq *ibsrq);

#endif /* IB_DIM_OBJECT_QP_H */
