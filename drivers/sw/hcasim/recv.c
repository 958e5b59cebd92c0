// SPDX-License-Identifier: GPL-2.0
/* Receive queues, private and shared. */
#include "hcasim.h"

/* The caller initialises the lock, so that each kind of ring has its class. */
int hcasim_wq_init(struct hcasim_wq *wq, u32 size, u32 max_sge, size_t header)
{
	INIT_LIST_HEAD(&wq->waiters);
	wq->size = roundup_pow_of_two(max(size, 1U));
	wq->max_sge = max_sge;
	wq->stride = header + max_sge * sizeof(struct ib_sge);
	wq->ring = kvmalloc_array(wq->size, wq->stride, GFP_KERNEL);
	return wq->ring ? 0 : -ENOMEM;
}

static void complete_recv(struct hcasim_qp *qp, struct hcasim_cqe *cqe)
{
	struct hcasim_recv_wqe *wqe = hcasim_wqe(qp->rq, qp->rq->completed++);

	qp->recv_completed++;
	cqe->qp = qp;
	cqe->wr_id = wqe->wr_id;
	cqe->visible_at_ns = max(cqe->visible_at_ns, qp->last_recv_at_ns);
	WRITE_ONCE(qp->last_recv_at_ns, cqe->visible_at_ns);
	hcasim_cq_push(to_hcasim_cq(qp->ibqp.recv_cq), cqe);
}

static bool is_empty(const struct hcasim_wq *rq)
{
	return rq->posted == rq->completed;
}

/* Whether a message for @qp would find a receive. */
bool hcasim_recv_ready(struct hcasim_qp *qp)
{
	struct hcasim_settings *set = hcasim_settings(qp->ibqp.device);

	lockdep_assert_held(&qp->rq->lock);
	return !is_empty(qp->rq) &&
	       !hcasim_fault_names(&set->faults.starve_receives, &qp->ibqp);
}

static enum ib_wc_status scatter(struct hcasim_qp *qp,
				 struct hcasim_message *message)
{
	struct hcasim_recv_wqe *wqe = hcasim_wqe(qp->rq, qp->rq->completed);
	struct hcasim_cursor buffer = {
		.pd = qp->ibqp.srq ? qp->ibqp.srq->pd : qp->ibqp.pd,
		.next_sge = wqe->sges,
		.access = IB_ACCESS_LOCAL_WRITE,
	};
	struct hcasim_cursor header = hcasim_cursor_at(message->header,
						       message->header_len);
	u32 len = message->cqe.byte_len;
	bool copied;

	if (message->header_len + len > wqe->length)
		return IB_WC_LOC_LEN_ERR;
	copied = hcasim_copy(&buffer, &header, message->header_len) &&
		 hcasim_copy(&buffer, message->payload, len);
	hcasim_cursor_close(&buffer);
	return copied ? IB_WC_SUCCESS : IB_WC_LOC_PROT_ERR;
}

/*
 * Complete the next receive, which hcasim_recv_ready() has found, and return
 * its status. A payload that cannot be read is the sender's failure alone, and
 * leaves the receive posted.
 */
enum ib_wc_status hcasim_recv_deliver(struct hcasim_qp *qp,
				      struct hcasim_message *message)
{
	struct hcasim_cqe *cqe = &message->cqe;

	lockdep_assert_held(&qp->rq->lock);
	if (message->payload) {
		cqe->status = scatter(qp, message);
		if (message->payload->faulted)
			return cqe->status;
	}
	if (!cqe->status && cqe->wc_flags & IB_WC_WITH_INVALIDATE &&
	    !hcasim_mr_invalidate(qp->ibqp.pd, cqe->invalidated_rkey))
		cqe->status = IB_WC_LOC_ACCESS_ERR;

	cqe->byte_len += message->header_len;
	complete_recv(qp, cqe);
	if (cqe->status)
		hcasim_qp_fail_remotely(qp, IB_EVENT_QP_REQ_ERR);
	return cqe->status;
}

/* An SRQ's receives are left for its other QPs. */
static void flush(struct hcasim_qp *qp)
{
	struct hcasim_settings *set = hcasim_settings(qp->ibqp.device);
	struct hcasim_cqe cqe = {
		.status = IB_WC_WR_FLUSH_ERR,
		.opcode = IB_WC_RECV,
	};

	if (qp->state != IB_QPS_ERR ||
	    hcasim_fault_names(&set->faults.withhold_flush, &qp->ibqp))
		return;
	cqe.visible_at_ns = ktime_get_ns();
	while (!is_empty(&qp->own_rq))
		complete_recv(qp, &cqe);
}

void hcasim_recv_flush(struct hcasim_qp *qp)
{
	spin_lock_irq(&qp->rq->lock);
	flush(qp);
	spin_unlock_irq(&qp->rq->lock);
}

static int enqueue(struct hcasim_wq *rq, const struct ib_recv_wr *wr)
{
	struct hcasim_recv_wqe *wqe = hcasim_wqe(rq, rq->posted);

	if ((u32)wr->num_sge > rq->max_sge)
		return -EINVAL;
	if (rq->posted - rq->completed == rq->size)
		return -ENOMEM;
	wqe->wr_id = wr->wr_id;
	wqe->length = hcasim_copy_sges(wqe->sges, wr->sg_list, wr->num_sge);
	rq->posted++;
	return 0;
}

/* Let senders that were told "receiver not ready" try again. Drops the lock. */
static void resume_waiters(struct hcasim_wq *rq)
{
	struct hcasim_qp *sender;

	while (!list_empty(&rq->waiters) && !is_empty(rq)) {
		sender = list_first_entry(&rq->waiters, struct hcasim_qp, waiter);
		list_del_init(&sender->waiter);
		refcount_inc(&sender->refs);
		spin_unlock(&rq->lock);
		hcasim_send_resume(sender);
		hcasim_qp_put(sender);
		spin_lock(&rq->lock);
	}
}

/* @qp is NULL for an SRQ. */
static int post(struct hcasim_wq *rq, struct hcasim_qp *qp,
		const struct ib_recv_wr *wr, const struct ib_recv_wr **bad_wr)
{
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&rq->lock, flags);
	for (; wr; wr = wr->next) {
		if (qp && (qp->state == IB_QPS_RESET || qp->ibqp.srq))
			err = -EINVAL;
		else
			err = enqueue(rq, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	if (qp)
		flush(qp);
	resume_waiters(rq);
	spin_unlock_irqrestore(&rq->lock, flags);
	return err;
}

static int hcasim_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			    const struct ib_recv_wr **bad_wr)
{
	struct hcasim_qp *qp = to_hcasim_qp(ibqp);

	/* A drain must still get through. */
	if (hcasim_fault_names(&hcasim_settings(ibqp->device)->faults.refuse_receives, ibqp) &&
	    READ_ONCE(qp->state) != IB_QPS_ERR) {
		*bad_wr = wr;
		return -EIO;
	}
	return post(qp->rq, qp, wr, bad_wr);
}

static int hcasim_post_srq_recv(struct ib_srq *ibsrq,
				const struct ib_recv_wr *wr,
				const struct ib_recv_wr **bad_wr)
{
	return post(&to_hcasim_srq(ibsrq)->wq, NULL, wr, bad_wr);
}

static int hcasim_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init,
			     struct ib_udata *udata)
{
	const struct ib_device_attr *limits = &ibsrq->device->attrs;
	struct hcasim_dev *dev = to_hcasim(ibsrq->device);
	struct hcasim_wq *wq = &to_hcasim_srq(ibsrq)->wq;
	int err = -ENOMEM;

	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;
	if (init->attr.max_wr > limits->max_srq_wr ||
	    init->attr.max_sge > limits->max_srq_sge)
		return -EINVAL;

	spin_lock_init(&wq->lock);
	mutex_lock(&dev->mutex);
	if (dev->nr_srqs < limits->max_srq)
		err = hcasim_wq_init(wq, init->attr.max_wr, init->attr.max_sge,
				     sizeof(struct hcasim_recv_wqe));
	if (!err) {
		dev->nr_srqs++;
		init->attr.max_wr = wq->size;
	}
	mutex_unlock(&dev->mutex);
	return err;
}

static int hcasim_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct hcasim_dev *dev = to_hcasim(ibsrq->device);

	mutex_lock(&dev->mutex);
	dev->nr_srqs--;
	mutex_unlock(&dev->mutex);
	kvfree(to_hcasim_srq(ibsrq)->wq.ring);
	return 0;
}

const struct ib_device_ops hcasim_recv_ops = {
	.post_recv = hcasim_post_recv,
	.create_srq = hcasim_create_srq,
	.destroy_srq = hcasim_destroy_srq,
	.post_srq_recv = hcasim_post_srq_recv,
	INIT_RDMA_OBJ_SIZE(ib_srq, hcasim_srq, ibsrq),
};
