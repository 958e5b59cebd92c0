// SPDX-License-Identifier: GPL-2.0
/* Completion queues, as their consumer sees them. */
#include "hcasim.h"

static void reap(const struct hcasim_cqe *cqe, struct ib_wc *wc)
{
	struct hcasim_qp *qp = cqe->qp;
	struct hcasim_dev *dev = to_hcasim(qp->ibqp.device);

	*wc = (struct ib_wc) {
		.wr_id = cqe->wr_id,
		.status = cqe->status,
		.opcode = cqe->opcode,
		.byte_len = cqe->byte_len,
		.qp = &qp->ibqp,
		.wc_flags = cqe->wc_flags,
		.port_num = HCASIM_PORT,
	};
	if (cqe->opcode & IB_WC_RECV) {
		wc->ex.imm_data = cqe->imm_data;
		wc->src_qp = qp->dest_qpn;
		wc->network_hdr_type = cqe->network_hdr_type;
		qp->recv_reaped++;
	} else {
		/* This also frees the unsignalled requests before it. */
		WRITE_ONCE(qp->send_reaped, cqe->sq_index + 1);
		if (unlikely(qp->ibqp.qp_type == IB_QPT_GSI) && dev->family->gsi_has_twin)
			wc->qp = &dev->gsi_twin;
	}
}

static int hcasim_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *wc)
{
	struct hcasim_cq *cq = to_hcasim_cq(ibcq);
	unsigned long flags;
	u32 count, i;

	if (hcasim_fault_take(&hcasim_settings(ibcq->device)->faults.fail_poll_cq))
		return -EIO;

	spin_lock_irqsave(&cq->lock, flags);
	count = hcasim_cq_nr_visible(cq, max(budget, 0));
	for (i = 0; i < count; i++)
		reap(hcasim_cqe(cq, cq->tail++), &wc[i]);
	if ((s32)(cq->first_new - cq->tail) < 0)
		cq->first_new = cq->tail;
	spin_unlock_irqrestore(&cq->lock, flags);
	return count;
}

/* A completion was lost, so no QP that uses the CQ can be trusted any more. */
static void overflow_work(struct work_struct *work)
{
	struct hcasim_cq *cq = container_of(work, struct hcasim_cq, overflow_work);
	struct ib_cq *ibcq = &cq->ibcq;
	struct hcasim_dev *dev = to_hcasim(ibcq->device);
	struct ib_event event = {
		.device = ibcq->device,
		.element.cq = ibcq,
		.event = IB_EVENT_CQ_ERR,
	};
	struct hcasim_qp *qp;
	unsigned long qpn;

	if (ibcq->event_handler)
		ibcq->event_handler(&event, ibcq->cq_context);

	mutex_lock(&dev->mutex);
	xa_for_each(&dev->qps, qpn, qp) {
		if (qp->ibqp.send_cq == ibcq || qp->ibqp.recv_cq == ibcq)
			hcasim_qp_abort(qp, IB_EVENT_QP_FATAL);
	}
	mutex_unlock(&dev->mutex);
}

static int hcasim_create_cq(struct ib_cq *ibcq,
			    const struct ib_cq_init_attr *attr,
			    struct compat_create_cq_arg *unused)
{
	struct hcasim_dev *dev = to_hcasim(ibcq->device);
	struct hcasim_cq *cq = to_hcasim_cq(ibcq);
	int err = 0;

	if (attr->flags)
		return -EOPNOTSUPP;
	if (!attr->cqe || attr->cqe > HCASIM_MAX_CQE ||
	    attr->comp_vector >= dev->ibdev.num_comp_vectors)
		return -EINVAL;

	ibcq->cqe = roundup_pow_of_two(attr->cqe);
	cq->ring = kvmalloc_array(ibcq->cqe, sizeof(*cq->ring), GFP_KERNEL);
	if (!cq->ring)
		return -ENOMEM;
	cq->mask = ibcq->cqe - 1;
	cq->vector = attr->comp_vector;
	spin_lock_init(&cq->lock);
	INIT_WORK(&cq->overflow_work, overflow_work);
	hcasim_event_init(cq);

	mutex_lock(&dev->mutex);
	if (dev->nr_cqs < dev->ibdev.attrs.max_cq) {
		dev->nr_cqs++;
		list_add_tail(&cq->entry, &dev->cqs);
	} else {
		kvfree(cq->ring);
		err = -ENOMEM;
	}
	mutex_unlock(&dev->mutex);
	return err;
}

/* Take the CQ out of the hardware. It may still be polled and armed. */
static int hcasim_pre_destroy_cq(struct ib_cq *ibcq)
{
	struct hcasim_dev *dev = to_hcasim(ibcq->device);
	struct hcasim_cq *cq = to_hcasim_cq(ibcq);

	mutex_lock(&dev->mutex);
	list_del(&cq->entry);
	dev->nr_cqs--;
	hcasim_event_quiesce(cq);
	mutex_unlock(&dev->mutex);
	spin_lock_irq(&cq->lock);
	cq->destroyed = true;
	spin_unlock_irq(&cq->lock);
	cancel_work_sync(&cq->overflow_work);
	return 0;
}

static compat_post_destroy_result hcasim_post_destroy_cq(struct ib_cq *ibcq)
{
	kvfree(to_hcasim_cq(ibcq)->ring);
	return COMPAT_POST_DESTROY_SUCCESS;
}

static int hcasim_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	hcasim_pre_destroy_cq(ibcq);
	hcasim_post_destroy_cq(ibcq);
	return 0;
}

static const struct ib_device_ops hcasim_cq_ops = {
	.create_cq = hcasim_create_cq,
	.destroy_cq = hcasim_destroy_cq,
	.poll_cq = hcasim_poll_cq,
	.req_notify_cq = hcasim_req_notify_cq,
	INIT_RDMA_OBJ_SIZE(ib_cq, hcasim_cq, ibcq),
};

void hcasim_cq_set_ops(struct hcasim_dev *dev)
{
	ib_set_device_ops(&dev->ibdev, &hcasim_cq_ops);
	if (dev->settings->moderation != HCASIM_MODERATION_NONE)
		dev->ibdev.ops.modify_cq = hcasim_modify_cq;
	if (dev->settings->pre_destroy_cq)
		compat_split_destroy_cq(&dev->ibdev, hcasim_pre_destroy_cq,
					hcasim_post_destroy_cq);
}
