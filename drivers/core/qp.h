/* SPDX-License-Identifier: GPL-2.0 */
/* The records of kernel QPs and SRQs. device.h has the rules. */
#ifndef IB_DIM_QP_H
#define IB_DIM_QP_H

#include <linux/in6.h>

#include "device.h"
#include "rings.h"

/* Which way a QP's last message went. */
enum ib_dim_turn {
	IB_DIM_TURN_NONE,
	IB_DIM_TURN_SENT,
	IB_DIM_TURN_RECEIVED,
};

enum ib_dim_stall {
	IB_DIM_STALL_NONE,
	IB_DIM_STALL_NO_RESPONSE,
	IB_DIM_STALL_POLLER_STUCK,
	IB_DIM_STALL_RECV_STARVED,
	IB_DIM_STALL_NOT_DRAINING,
};

enum ib_dim_failure_stage {
	IB_DIM_FAILURE_NONE,
	IB_DIM_FAILURE_CLAIMED,		/* a poller is filling it in */
	IB_DIM_FAILURE_SEEN,
	IB_DIM_FAILURE_RECORDED,
};

/* The first completion error that was not a flush. */
struct ib_dim_failure {
	atomic_t stage;
	enum ib_wc_status status;
	u32 vendor_err;
	time64_t at;
	struct ib_dim_rings_state rings;	/* just before it */
};

struct ib_dim_srq {
	struct ib_dim_entry entry;
	struct ib_dim_recv_ring ring;
	struct list_head dev_node;
};

struct ib_dim_qp {
	struct ib_dim_entry entry;
	struct ib_dim_dev *dev;
	struct ib_dim_cq *send_cq;
	struct ib_dim_cq *recv_cq;
	struct ib_dim_recv_ring *recv_ring;	/* its own, or its SRQ's */
	enum ib_dim_turn last_turn;
	struct ib_dim_rings rings;
	struct ib_dim_failure failure;

	/* The rest is under dev->lock. */
	struct ib_qp *ibqp;
	bool holds_restrack;
	struct sockaddr_in6 iwarp_peer;	/* or a sockaddr_in */

	/* The watchdog's notes. */
	enum ib_dim_stall stall;
	bool probed;
	u32 progress;
	u64 cq_polls;
	unsigned long waiting_since;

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

void ib_dim_qp_created(struct ib_dim_dev *dev, struct ib_qp *ibqp,
		       const struct ib_qp_init_attr *attr);
void ib_dim_qp_connecting(struct ib_dim_dev *dev, u32 qpn,
			  const struct sockaddr_storage *peer);
void ib_dim_qp_state_changed(struct ib_qp *ibqp, enum ib_qp_state state);
void ib_dim_qp_completed_in_error(struct ib_dim_qp *qp, const struct ib_wc *wc);
void ib_dim_qp_destroying(struct ib_dim_dev *dev, struct ib_qp *ibqp);
void ib_dim_qp_unknown(struct ib_dim_dev *dev, struct ib_qp *ibqp);
void ib_dim_qp_adopt_all(struct ib_dim_dev *dev);
bool ib_dim_qp_forget_if_destroyed(struct ib_dim_qp *qp);

void ib_dim_srq_created(struct ib_dim_dev *dev, struct ib_srq *ibsrq, u32 size);
void ib_dim_srq_destroying(struct ib_dim_dev *dev, struct ib_srq *ibsrq);

void ib_dim_qp_forget_all(struct ib_dim_dev *dev);

#endif /* IB_DIM_QP_H */
