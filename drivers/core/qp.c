// SPDX-License-Identifier: GPL-2.0
/* The lifetime of the records of kernel QPs and SRQs. */
#include <linux/slab.h>
#include <rdma/ib_addr.h>
#include <compat.h>

#include "cq.h"
#include "grace.h"
#include "kernel_dim.h"
#include "qp.h"
#include "restrack.h"
#include "watchdog.h"

static_assert(sizeof(struct ib_dim_qp) <= 512);

/* rdma_cm creates most QPs, but on a PD that their real owner allocated. */
const char *ib_dim_qp_owner(const struct ib_qp *ibqp)
{
	if (ibqp->pd && rdma_is_kernel_res(&ibqp->pd->res))
		return ibqp->pd->res.kern_name;
	return ibqp->res.kern_name;
}

/* Others' rings are filled by user space, or have no CQs. */
static bool can_be_counted(struct ib_qp *ibqp)
{
	return rdma_is_kernel_res(&ibqp->res) && !ibqp->res.no_track &&
	       ibqp->qp_type != IB_QPT_XRC_TGT;
}

/*
 * @attr is NULL for a QP that was made without us. Without memory there is no
 * record, and the QP works as it would without ib_dim.
 */
static struct ib_dim_qp *qp_record(struct ib_dim_dev *dev, struct ib_qp *ibqp,
				   const struct ib_qp_init_attr *attr)
{
	struct ib_cq *send_cq = attr ? attr->send_cq : ibqp->send_cq;
	struct ib_cq *recv_cq = attr ? attr->recv_cq : ibqp->recv_cq;
	struct ib_dim_srq *srq;
	struct ib_dim_qp *qp;

	lockdep_assert_held(&dev->lock);

	if (dev->leaving || !can_be_counted(ibqp) || !send_cq)
		return NULL;
	qp = kzalloc(sizeof(*qp), GFP_KERNEL);
	if (!qp)
		return NULL;
	qp->send_cq = ib_dim_cq_record(dev, send_cq);
	qp->recv_cq = ib_dim_cq_record(dev, recv_cq ?: send_cq);
	if (!qp->send_cq || !qp->recv_cq || ib_dim_rings_init(&qp->rings, attr)) {
		kfree(qp);
		return NULL;
	}
	if (!attr) {
		ib_dim_kernel_dim_await_command(qp->send_cq);
		ib_dim_kernel_dim_await_command(qp->recv_cq);
	}

	qp->dev = dev;
	qp->ibqp = ibqp;
	qp->waiting_since = jiffies;
	qp->recv_ring = &qp->rings.recv;
	srq = ibqp->srq ? ib_dim_srq_find(ibqp->srq) : NULL;
	if (srq) {
		qp->recv_ring = &srq->ring;
		if (!attr)
			WRITE_ONCE(srq->ring.exact, false);
	}
	list_add_tail(&qp->dev_node, &dev->qps);
	ib_dim_index_add(&ib_dim_qp_index, &qp->entry, ibqp);
	ib_dim_cq_add_qp(qp->send_cq, ib_dim_qp_owner(ibqp));
	ib_dim_cq_add_qp(qp->recv_cq, ib_dim_qp_owner(ibqp));
	return qp;
}

static void qp_forget(struct ib_dim_qp *qp)
{
	lockdep_assert_held(&qp->dev->lock);

	/* Its unreaped receives will never be counted. */
	WRITE_ONCE(qp->recv_ring->exact, false);
	ib_dim_index_del(&qp->entry);
	list_del(&qp->dev_node);
	ib_dim_cq_remove_qp(qp->send_cq);
	ib_dim_cq_remove_qp(qp->recv_cq);
	if (qp->holds_restrack)
		rdma_restrack_put(&qp->ibqp->res);
	ib_dim_free_later(&qp->entry, qp->rings.send.log);
}

void ib_dim_qp_created(struct ib_dim_dev *dev, struct ib_qp *ibqp,
		       const struct ib_qp_init_attr *attr)
{
	struct ib_dim_srq *srq;

	mutex_lock(&dev->lock);
	srq = ibqp->srq ? ib_dim_srq_find(ibqp->srq) : NULL;
	/* Nobody will count what an unrecorded QP takes from its SRQ. */
	if (!qp_record(dev, ibqp, attr) && srq)
		WRITE_ONCE(srq->ring.exact, false);
	mutex_unlock(&dev->lock);
}

void ib_dim_qp_connecting(struct ib_dim_dev *dev, u32 qpn,
			  const struct sockaddr_storage *peer)
{
	struct rdma_restrack_entry *res;
	struct ib_dim_qp *qp;

	res = rdma_restrack_get_byid(dev->ibdev, RDMA_RESTRACK_QP, qpn);
	if (IS_ERR(res))
		return;
	mutex_lock(&dev->lock);
	qp = ib_dim_qp_find(container_of(res, struct ib_qp, res));
	if (qp)
		memcpy(&qp->iwarp_peer, peer, sizeof(qp->iwarp_peer));
	mutex_unlock(&dev->lock);
	rdma_restrack_put(res);
}

/* Whoever stops a QP is about to wait for it to drain. */
void ib_dim_qp_state_changed(struct ib_qp *ibqp, enum ib_qp_state state)
{
	struct ib_dim_qp *qp = ib_dim_qp_find(ibqp);

	if (!qp || (state != IB_QPS_ERR && state != IB_QPS_RESET))
		return;
	if (state == IB_QPS_ERR)
		ib_dim_rings_enter_error(&qp->rings);
	else
		ib_dim_rings_reset(&qp->rings);
	ib_dim_hold_end_early(qp->send_cq);
	ib_dim_hold_end_early(qp->recv_cq);
}

/* In a poller. The rings are read now, since the error makes them unknown. */
void ib_dim_qp_completed_in_error(struct ib_dim_qp *qp, const struct ib_wc *wc)
{
	struct ib_dim_failure *failure = &qp->failure;

	if (wc->status != IB_WC_WR_FLUSH_ERR &&
	    atomic_cmpxchg(&failure->stage, IB_DIM_FAILURE_NONE,
			   IB_DIM_FAILURE_CLAIMED) == IB_DIM_FAILURE_NONE) {
		failure->status = wc->status;
		failure->vendor_err = wc->vendor_err;
		failure->at = ktime_get_real_seconds();
		ib_dim_rings_read(&qp->rings, &failure->rings);
		atomic_set_release(&failure->stage, IB_DIM_FAILURE_SEEN);
		ib_dim_watchdog_run_soon(qp->dev);
	}
	WRITE_ONCE(qp->recv_ring->exact, false);
	ib_dim_rings_count_error(&qp->rings);
}

void ib_dim_qp_destroying(struct ib_dim_dev *dev, struct ib_qp *ibqp)
{
	struct ib_dim_qp *qp;

	mutex_lock(&dev->lock);
	qp = ib_dim_qp_find(ibqp);
	if (qp) {
		ib_dim_recorder_note_failure(qp);
		qp_forget(qp);
	}
	mutex_unlock(&dev->lock);
}

/* Its creation overlapped our loading, or there was no memory at the time. */
void ib_dim_qp_unknown(struct ib_dim_dev *dev, struct ib_qp *ibqp)
{
	if (can_be_counted(ibqp) && ibqp->res.valid &&
	    !READ_ONCE(dev->missed_a_qp))
		WRITE_ONCE(dev->missed_a_qp, true);
}

/*
 * On a kernel that destroys a QP before it leaves restrack, what we find may be
 * past our wrapper already. There, the record keeps the reference, so that the
 * destroyer waits until ib_dim_qp_forget_if_destroyed() has seen it.
 */
void ib_dim_qp_adopt_all(struct ib_dim_dev *dev)
{
	struct rdma_restrack_entry *res;
	struct ib_dim_qp *qp;
	unsigned long id;

	for (id = 0;
	     (res = ib_dim_restrack_next(dev->ibdev, RDMA_RESTRACK_QP, &id));
	     id++) {
		struct ib_qp *ibqp = container_of(res, struct ib_qp, res);

		qp = ib_dim_qp_find(ibqp) ? NULL : qp_record(dev, ibqp, NULL);
		if (qp && !COMPAT_RESTRACK_GUARDS_DESTROY)
			qp->holds_restrack = true;
		else
			rdma_restrack_put(res);
		cond_resched();
	}
}

bool ib_dim_qp_forget_if_destroyed(struct ib_dim_qp *qp)
{
	if (!qp->holds_restrack || READ_ONCE(qp->ibqp->res.valid))
		return false;
	qp_forget(qp);
	return true;
}

void ib_dim_srq_created(struct ib_dim_dev *dev, struct ib_srq *ibsrq, u32 size)
{
	struct ib_dim_srq *srq;

	mutex_lock(&dev->lock);
	srq = dev->leaving ? NULL : kzalloc(sizeof(*srq), GFP_KERNEL);
	if (srq) {
		srq->ring.size = size;
		srq->ring.exact = true;
		list_add_tail(&srq->dev_node, &dev->srqs);
		ib_dim_index_add(&ib_dim_object_index, &srq->entry, ibsrq);
	}
	mutex_unlock(&dev->lock);
}

static void srq_forget(struct ib_dim_srq *srq)
{
	ib_dim_index_del(&srq->entry);
	list_del(&srq->dev_node);
	ib_dim_free_later(&srq->entry, NULL);
}

void ib_dim_srq_destroying(struct ib_dim_dev *dev, struct ib_srq *ibsrq)
{
	struct ib_dim_srq *srq;

	mutex_lock(&dev->lock);
	srq = ib_dim_srq_find(ibsrq);
	if (srq)
		srq_forget(srq);
	mutex_unlock(&dev->lock);
}

void ib_dim_qp_forget_all(struct ib_dim_dev *dev)
{
	struct ib_dim_srq *srq, *next_srq;
	struct ib_dim_qp *qp, *next_qp;

	list_for_each_entry_safe(qp, next_qp, &dev->qps, dev_node) {
		qp_forget(qp);
		cond_resched();
	}
	list_for_each_entry_safe(srq, next_srq, &dev->srqs, dev_node)
		srq_forget(srq);
}
