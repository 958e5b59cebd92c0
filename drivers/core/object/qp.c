// SPDX-License-Identifier: GPL-2.0
/* The records of kernel QPs and SRQs. */
#include <linux/slab.h>
#include <compat.h>

#include "grace.h"
#include "qp.h"

/* rdma_cm creates most QPs, but on a PD that their real owner allocated. */
const char *ib_dim_qp_owner(const struct ib_qp *ibqp)
{
	if (ibqp->pd && rdma_is_kernel_res(&ibqp->pd->res))
		return ibqp->pd->res.kern_name;
	return ibqp->res.kern_name;
}

/* Others' rings are filled by user space, or have no CQs. */
bool ib_dim_qp_can_be_counted(const struct ib_qp *ibqp)
{
	return rdma_is_kernel_res(&ibqp->res) && !ibqp->res.no_track &&
	       ibqp->qp_type != IB_QPT_XRC_TGT;
}

/*
 * On older kernels a restrack reference keeps only a QP's memory: its driver may
 * have destroyed it, and its CQs and SRQ may be gone. A record keeps it whole.
 */
bool ib_dim_qp_is_whole(const struct ib_qp *ibqp)
{
	return COMPAT_RESTRACK_GUARDS_DESTROY || ib_dim_qp_find(ibqp);
}

#define QUERIED_ATTRS							\
	(IB_QP_STATE | IB_QP_DEST_QPN | IB_QP_AV | IB_QP_CAP |		\
	 IB_QP_SQ_PSN | IB_QP_RQ_PSN | IB_QP_TIMEOUT | IB_QP_RETRY_CNT |	\
	 IB_QP_RNR_RETRY | IB_QP_MIN_RNR_TIMER)

/* Keep the QP whole, and its record on the device's list, with or without dev->lock. */
void ib_dim_qp_pin(struct ib_dim_qp *qp)
{
	lockdep_assert_held(&qp->dev->lock);

	qp->pins++;
}

void ib_dim_qp_unpin(struct ib_dim_qp *qp)
{
	struct ib_dim_dev *dev = qp->dev;

	lockdep_assert_held(&dev->lock);

	if (--qp->pins || !qp->closing)
		return;
	WRITE_ONCE(dev->nr_unpinned, dev->nr_unpinned + 1);
	wake_up_all(&dev->unpinned);
}

/* Find a record in order to remove it. This may drop dev->lock for a while. */
struct ib_dim_qp *ib_dim_qp_find_unpinned(struct ib_dim_dev *dev, const struct ib_qp *ibqp)
{
	struct ib_dim_qp *qp;
	unsigned long seen;

	lockdep_assert_held(&dev->lock);

	while ((qp = ib_dim_qp_find(ibqp)) && qp->dev == dev && qp->pins) {
		qp->closing = true;
		seen = dev->nr_unpinned;
		mutex_unlock(&dev->lock);
		wait_event(dev->unpinned, READ_ONCE(dev->nr_unpinned) != seen);
		mutex_lock(&dev->lock);
	}
	/* Meanwhile the QP may have gone, and another device's taken its address. */
	return qp && qp->dev == dev ? qp : NULL;
}

/*
 * A record that holds a reference may have been made as the driver was
 * destroying its QP; see ib_dim_qp_add(). Only a post since then rules that out.
 */
static bool can_be_queried(const struct ib_dim_qp *qp)
{
	if (!qp)
		return COMPAT_RESTRACK_GUARDS_DESTROY;
	return !qp->closing && (!qp->holds_restrack || ib_dim_rings_were_used(&qp->rings));
}

/*
 * Ask the driver, and so perhaps the firmware, with dev->lock dropped. @ibqp has
 * a record, which is still there afterwards, or the caller has a reference.
 */
int ib_dim_qp_query(struct ib_dim_dev *dev, struct ib_qp *ibqp, struct ib_qp_attr *attr)
{
	struct ib_dim_qp *qp = ib_dim_qp_find(ibqp);
	struct ib_qp_init_attr init_attr = {};
	int err;

	lockdep_assert_held(&dev->lock);

	if (!can_be_queried(qp))
		return -ENODATA;
	memset(attr, 0, sizeof(*attr));
	if (qp)
		ib_dim_qp_pin(qp);
	mutex_unlock(&dev->lock);
	err = ib_query_qp(ibqp, attr, QUERIED_ATTRS, &init_attr);
	mutex_lock(&dev->lock);
	if (qp)
		ib_dim_qp_unpin(qp);
	return err;
}

/*
 * A driver may write to the rings of its own QPs directly, as mlx5 does for
 * memory registration. And mlx4 and mlx5 hand a GSI QP's requests to other QPs,
 * which the completions then name.
 */
static bool is_diverted(const struct ib_qp *ibqp, const struct ib_dim_cq *send_cq)
{
	enum rdma_driver_id driver = ibqp->device->ops.driver_id;

	if (ibqp->qp_type == IB_QPT_GSI)
		return driver == RDMA_DRIVER_MLX4 || driver == RDMA_DRIVER_MLX5;
	return ibqp->qp_type >= IB_QPT_DRIVER || ib_dim_cq_is_drivers(send_cq->ibcq);
}

/*
 * @qp begins a zeroed allocation, which is freed with it if this succeeds.
 * @attr is NULL for a QP that was made without us, and found through restrack.
 *
 * On a kernel that destroys a QP before it leaves restrack, such a QP may be
 * past our wrapper already. There the record keeps a reference, so that the
 * destroyer waits until the record has been removed.
 */
int ib_dim_qp_add(struct ib_dim_qp *qp, struct ib_qp *ibqp,
		  const struct ib_qp_init_attr *attr, struct ib_dim_cq *send_cq,
		  struct ib_dim_cq *recv_cq)
{
	struct ib_dim_srq *srq = ibqp->srq ? ib_dim_srq_find(ibqp->srq) : NULL;
	struct ib_dim_dev *dev = send_cq->dev;
	int err;

	lockdep_assert_held(&dev->lock);

	err = ib_dim_rings_init(&qp->rings, attr);
	if (err)
		return err;
	if (is_diverted(ibqp, send_cq))
		ib_dim_rings_divert(&qp->rings);
	qp->dev = dev;
	qp->ibqp = ibqp;
	qp->rings.polled.survives_errors = ibqp->qp_type != IB_QPT_RC &&
					   ibqp->qp_type != IB_QPT_XRC_INI;
	qp->send_cq = send_cq;
	qp->recv_cq = recv_cq;
	qp->recv_ring = srq ? &srq->ring : &qp->rings.polled.recv;
	if (!attr) {
		ib_dim_srq_lose_count(ibqp->srq);
		qp->holds_restrack = !COMPAT_RESTRACK_GUARDS_DESTROY &&
				     rdma_restrack_get(&ibqp->res);
	}
	ib_dim_cq_add_user(send_cq, ib_dim_qp_owner(ibqp));
	ib_dim_cq_add_user(recv_cq, ib_dim_qp_owner(ibqp));
	list_add_tail(&qp->dev_node, &dev->qps);
	ib_dim_index_add(&ib_dim_qp_index, &qp->entry, ibqp);
	return 0;
}

/* The QP's CQs may be gone as soon as dev->lock is dropped. */
void ib_dim_qp_remove(struct ib_dim_qp *qp)
{
	lockdep_assert_held(&qp->dev->lock);

	WARN_ON_ONCE(qp->pins);
	/* Its unreaped receives will never be counted. */
	ib_dim_recv_ring_lose_count(qp->recv_ring);
	ib_dim_index_del(&qp->entry);
	list_del(&qp->dev_node);
	ib_dim_cq_remove_user(qp->send_cq);
	ib_dim_cq_remove_user(qp->recv_cq);
	if (qp->holds_restrack)
		rdma_restrack_put(&qp->ibqp->res);
	ib_dim_free_later(&qp->entry, qp->rings.send.log);
}

void ib_dim_qp_note_peer(struct ib_dim_qp *qp, const struct sockaddr_storage *peer)
{
	lockdep_assert_held(&qp->dev->lock);

	memcpy(&qp->peer, peer, sizeof(qp->peer));
}

/* Without memory there is no record, and the SRQ's counts are unknown. */
void ib_dim_srq_add(struct ib_dim_dev *dev, struct ib_srq *ibsrq, u32 size)
{
	struct ib_dim_srq *srq;

	lockdep_assert_held(&dev->lock);

	srq = dev->leaving ? NULL : kzalloc(sizeof(*srq), GFP_KERNEL);
	if (!srq)
		return;
	srq->dev = dev;
	srq->ring.size = size;
	srq->ring.exact = true;
	list_add_tail(&srq->dev_node, &dev->srqs);
	ib_dim_index_add(&ib_dim_object_index, &srq->entry, ibsrq);
}

void ib_dim_srq_remove(struct ib_dim_srq *srq)
{
	ib_dim_index_del(&srq->entry);
	list_del(&srq->dev_node);
	ib_dim_free_later(&srq->entry, NULL);
}

/* Some QP takes from the SRQ without being counted. @ibsrq may be NULL. */
void ib_dim_srq_lose_count(struct ib_srq *ibsrq)
{
	struct ib_dim_srq *srq = ibsrq ? ib_dim_srq_find(ibsrq) : NULL;

	if (srq)
		ib_dim_recv_ring_lose_count(&srq->ring);
}
