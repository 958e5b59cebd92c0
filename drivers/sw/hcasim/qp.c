// SPDX-License-Identifier: GPL-2.0
/* Queue pairs: making them, connecting them, and ending them. */
#include <linux/delay.h>

#include "hcasim.h"

static struct hcasim_dev *qp_dev(struct hcasim_qp *qp)
{
	return to_hcasim(qp->ibqp.device);
}

static void set_peer(struct hcasim_qp *qp, struct hcasim_qp *peer)
{
	lockdep_assert_held(&qp_dev(qp)->mutex);
	spin_lock_irq(&qp->sq.lock);
	if (qp->peer) {
		spin_lock(&qp->peer->rq->lock);
		list_del_init(&qp->waiter);
		spin_unlock(&qp->peer->rq->lock);
	}
	qp->peer = peer;
	spin_unlock_irq(&qp->sq.lock);
}

void hcasim_qp_pair(struct hcasim_qp *a, struct hcasim_qp *b)
{
	a->dest_qpn = b->ibqp.qp_num;
	b->dest_qpn = a->ibqp.qp_num;
	set_peer(a, b);
	set_peer(b, a);
}

static void raise_event(struct hcasim_qp *qp, enum ib_event_type type)
{
	struct ib_event event = {
		.device = qp->ibqp.device,
		.element.qp = &qp->ibqp,
		.event = type,
	};

	if (qp->ibqp.event_handler)
		qp->ibqp.event_handler(&event, qp->ibqp.qp_context);
}

static void enter_error(struct hcasim_qp *qp)
{
	qp->closed = true;
	hcasim_qp_set_state(qp, IB_QPS_ERR);
	hcasim_recv_flush(qp);
	hcasim_send_resume(qp);
	if (qp->ibqp.srq)
		raise_event(qp, IB_EVENT_QP_LAST_WQE_REACHED);
}

/*
 * Move to ERR, flush, and leave the peer. An iWARP peer sees its TCP connection
 * close and follows; a RoCE peer finds out when it next sends.
 */
void hcasim_qp_close(struct hcasim_qp *qp)
{
	struct hcasim_qp *peer = qp->peer;

	lockdep_assert_held(&qp_dev(qp)->mutex);
	if (qp->closed)
		return;

	enter_error(qp);
	if (peer && peer->cm_id)
		enter_error(peer);
	hcasim_iw_hang_up(qp);
	if (!peer)
		return;

	hcasim_iw_hang_up(peer);
	set_peer(qp, NULL);
	set_peer(peer, NULL);
	hcasim_send_resume(peer);
}

/* Close a QP for a reason that its owner does not know yet. */
void hcasim_qp_abort(struct hcasim_qp *qp, enum ib_event_type event)
{
	if (!qp->closed)
		raise_event(qp, event);
	hcasim_qp_close(qp);
}

static void failure_work(struct work_struct *work)
{
	struct hcasim_qp *qp = container_of(work, struct hcasim_qp, failure_work);
	struct hcasim_dev *dev = qp_dev(qp);
	bool failed, report;

	mutex_lock(&dev->mutex);
	spin_lock_irq(&qp->rq->lock);
	failed = qp->failed;
	report = qp->report_failure;
	qp->report_failure = false;
	spin_unlock_irq(&qp->rq->lock);

	if (report)
		raise_event(qp, qp->failure_event);
	if (failed)
		hcasim_qp_close(qp);
	mutex_unlock(&dev->mutex);
}

static void empty_rings(struct hcasim_qp *qp)
{
	spin_lock_irq(&qp->sq.lock);
	qp->sq.posted = 0;
	qp->sq.completed = 0;
	qp->send_reaped = 0;
	qp->sent_packets = 0;
	spin_lock(&qp->rq->lock);
	qp->own_rq.posted = 0;
	qp->own_rq.completed = 0;
	qp->recv_completed = 0;
	qp->recv_reaped = 0;
	qp->received_packets = 0;
	qp->failed = false;
	spin_unlock(&qp->rq->lock);
	spin_unlock_irq(&qp->sq.lock);
}

/* Return to RESET, dropping all requests and completions without a trace. */
static void reset(struct hcasim_qp *qp)
{
	/* Empty the rings first, so that closing finds nothing to flush. */
	hcasim_qp_set_state(qp, IB_QPS_RESET);
	empty_rings(qp);
	hcasim_qp_close(qp);
	hcasim_qp_set_state(qp, IB_QPS_RESET);
	hcasim_cq_purge(to_hcasim_cq(qp->ibqp.send_cq), qp);
	if (qp->ibqp.recv_cq != qp->ibqp.send_cq)
		hcasim_cq_purge(to_hcasim_cq(qp->ibqp.recv_cq), qp);

	/* A poll since the first call may have counted something as reaped. */
	empty_rings(qp);
	qp->dest_qpn = 0;
	qp->closed = false;
}

/* Two QPs are connected once both are ready and each names the other. */
static void find_peer(struct hcasim_qp *qp)
{
	struct hcasim_qp *peer;

	if (qp->ibqp.qp_type == IB_QPT_GSI)
		qp->dest_qpn = HCASIM_GSI_QPN;
	peer = xa_load(&qp_dev(qp)->qps, qp->dest_qpn);
	if (peer && !peer->peer && !qp->peer && hcasim_qp_is_receiving(peer) &&
	    peer->dest_qpn == qp->ibqp.qp_num)
		hcasim_qp_pair(qp, peer);
}

static void set_mtu(struct hcasim_qp *qp, enum ib_mtu mtu)
{
	qp->attr.path_mtu = clamp_t(int, mtu, IB_MTU_256, IB_MTU_4096);
	qp->mtu_shift = ilog2(ib_mtu_enum_to_int(qp->attr.path_mtu));
}

static void store_attributes(struct hcasim_qp *qp, struct ib_qp_attr *attr,
			     int mask)
{
	if (mask & IB_QP_ACCESS_FLAGS)
		WRITE_ONCE(qp->access, attr->qp_access_flags);
	if (mask & IB_QP_DEST_QPN && !qp->peer)
		qp->dest_qpn = attr->dest_qp_num;
	if (mask & IB_QP_AV) {
		qp->attr.ah_attr = attr->ah_attr;
		qp->attr.ah_attr.grh.sgid_attr = NULL;	/* not ours to keep */
	}
	if (mask & IB_QP_PATH_MTU)
		set_mtu(qp, attr->path_mtu);
	if (mask & IB_QP_QKEY)
		qp->attr.qkey = attr->qkey;
	if (mask & IB_QP_SQ_PSN)
		qp->attr.sq_psn = attr->sq_psn;
	if (mask & IB_QP_RQ_PSN)
		qp->attr.rq_psn = attr->rq_psn;
	if (mask & IB_QP_TIMEOUT)
		qp->attr.timeout = attr->timeout;
	if (mask & IB_QP_RETRY_CNT)
		qp->attr.retry_cnt = attr->retry_cnt;
	if (mask & IB_QP_RNR_RETRY)
		qp->attr.rnr_retry = attr->rnr_retry;
	if (mask & IB_QP_MIN_RNR_TIMER)
		qp->attr.min_rnr_timer = attr->min_rnr_timer;
	if (mask & IB_QP_MAX_QP_RD_ATOMIC)
		qp->attr.max_rd_atomic = attr->max_rd_atomic;
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC)
		qp->attr.max_dest_rd_atomic = attr->max_dest_rd_atomic;
}

static int modify(struct hcasim_qp *qp, struct ib_qp_attr *attr, int mask)
{
	enum ib_qp_state from = READ_ONCE(qp->state);
	enum ib_qp_state to = mask & IB_QP_STATE ? attr->qp_state : from;
	bool roce = qp_dev(qp)->family->roce;

	/* iWARP has no such table, and uses SQD to ask for an orderly close. */
	if (to > IB_QPS_ERR || (to == IB_QPS_SQE && from != to) ||
	    (roce && !ib_modify_qp_is_ok(from, to, qp->ibqp.qp_type, mask)))
		return -EINVAL;
	if (roce && to == IB_QPS_SQD)
		return -EOPNOTSUPP;

	store_attributes(qp, attr, mask);
	if (!(mask & IB_QP_STATE))
		return 0;
	if (to == IB_QPS_RESET) {
		reset(qp);
	} else if (to == IB_QPS_ERR || to == IB_QPS_SQD) {
		hcasim_qp_close(qp);
	} else {
		hcasim_qp_set_state(qp, to);
		if (hcasim_qp_is_receiving(qp))
			find_peer(qp);
	}
	return 0;
}

static int hcasim_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr,
			    int mask, struct ib_udata *udata)
{
	struct hcasim_dev *dev = to_hcasim(ibqp->device);
	int err;

	if (mask & ~IB_QP_ATTR_STANDARD_BITS)
		return -EOPNOTSUPP;
	mutex_lock(&dev->mutex);
	err = modify(to_hcasim_qp(ibqp), attr, mask);
	mutex_unlock(&dev->mutex);
	return err;
}

static int hcasim_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr,
			   int mask, struct ib_qp_init_attr *init)
{
	struct hcasim_dev *dev = to_hcasim(ibqp->device);
	struct hcasim_qp *qp = to_hcasim_qp(ibqp);
	u32 command_usecs = READ_ONCE(dev->settings->query_qp_usecs);

	if (command_usecs)
		fsleep(command_usecs);
	mutex_lock(&dev->mutex);
	WARN_ONCE(xa_load(&dev->qps, ibqp->qp_num) != qp, "query_qp of a destroyed QP\n");
	*attr = qp->attr;
	if (READ_ONCE(dev->settings->hide_path))
		memset(&attr->ah_attr, 0, sizeof(attr->ah_attr));
	attr->qp_state = READ_ONCE(qp->state);
	attr->cur_qp_state = attr->qp_state;
	attr->qp_access_flags = qp->access;
	attr->dest_qp_num = qp->dest_qpn;
	attr->port_num = HCASIM_PORT;
	attr->sq_psn = (attr->sq_psn + READ_ONCE(qp->sent_packets)) &
		       HCASIM_PSN_MASK;
	attr->rq_psn = (attr->rq_psn + READ_ONCE(qp->received_packets)) &
		       HCASIM_PSN_MASK;
	mutex_unlock(&dev->mutex);

	*init = (struct ib_qp_init_attr) {
		.send_cq = ibqp->send_cq,
		.recv_cq = ibqp->recv_cq,
		.srq = ibqp->srq,
		.cap = attr->cap,
		.sq_sig_type = qp->signal_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.qp_type = ibqp->qp_type,
	};
	return 0;
}

static int check_init_attr(struct hcasim_dev *dev, struct ib_qp_init_attr *init)
{
	const struct ib_device_attr *limits = &dev->ibdev.attrs;
	const struct ib_qp_cap *cap = &init->cap;

	if (init->create_flags)
		return -EOPNOTSUPP;
	if (init->qp_type != IB_QPT_RC &&
	    !(init->qp_type == IB_QPT_GSI && dev->family->roce) &&
	    !(init->qp_type == IB_QPT_RAW_PACKET && dev->family->raw_packet))
		return -EOPNOTSUPP;
	if (!init->send_cq || !init->recv_cq || cap->max_inline_data ||
	    cap->max_send_wr > limits->max_qp_wr)
		return -EINVAL;
	if (!init->srq && (cap->max_recv_wr > limits->max_qp_wr ||
			   cap->max_recv_sge > limits->max_recv_sge))
		return -EINVAL;
	/* The MAD layer needs two SGEs, however small the profile. */
	if (cap->max_send_sge > limits->max_send_sge &&
	    init->qp_type != IB_QPT_GSI)
		return -EINVAL;
	return 0;
}

/* Allocate the rings, and write what was granted back to @cap. */
static int alloc_rings(struct hcasim_qp *qp, struct ib_qp_cap *cap)
{
	const struct hcasim_family *family = qp_dev(qp)->family;
	int err;

	if (family->grant_sges && qp->ibqp.qp_type == IB_QPT_RC)
		cap->max_send_sge =
			family->grant_sges(cap->max_send_sge,
					   qp->ibqp.device->attrs.max_send_sge);
	spin_lock_init(&qp->sq.lock);
	err = hcasim_wq_init(&qp->sq, cap->max_send_wr, cap->max_send_sge,
			     sizeof(struct hcasim_send_wqe));
	if (err)
		return err;
	cap->max_send_wr = qp->sq.size;

	if (qp->ibqp.srq) {
		qp->rq = &to_hcasim_srq(qp->ibqp.srq)->wq;
		cap->max_recv_wr = 0;
		return 0;
	}
	qp->rq = &qp->own_rq;
	spin_lock_init(&qp->own_rq.lock);
	err = hcasim_wq_init(qp->rq, cap->max_recv_wr, cap->max_recv_sge,
			     sizeof(struct hcasim_recv_wqe));
	cap->max_recv_wr = qp->rq->size;
	return err;
}

static void free_resources(struct hcasim_qp *qp)
{
	hcasim_raw_destroy(qp);
	kvfree(qp->sq.ring);
	kvfree(qp->own_rq.ring);
}

static int publish(struct hcasim_qp *qp)
{
	struct hcasim_dev *dev = qp_dev(qp);
	struct ib_qp *ibqp = &qp->ibqp;
	int err;

	lockdep_assert_held(&dev->mutex);
	if (dev->nr_qps == dev->ibdev.attrs.max_qp)
		return -ENOMEM;
	if (ibqp->qp_type == IB_QPT_GSI) {
		ibqp->qp_num = HCASIM_GSI_QPN;
		err = xa_insert(&dev->qps, HCASIM_GSI_QPN, qp, GFP_KERNEL);
	} else {
		err = xa_alloc_cyclic(&dev->qps, &ibqp->qp_num, qp,
				      XA_LIMIT(HCASIM_FIRST_QPN, HCASIM_LAST_QPN),
				      &dev->next_qpn, GFP_KERNEL);
	}
	if (err < 0)
		return err;

	dev->nr_qps++;
	to_hcasim_cq(ibqp->send_cq)->nr_queues++;
	to_hcasim_cq(ibqp->recv_cq)->nr_queues++;
	return 0;
}

static int hcasim_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init,
			    struct ib_udata *udata)
{
	struct hcasim_dev *dev = to_hcasim(ibqp->device);
	struct hcasim_qp *qp = to_hcasim_qp(ibqp);
	int err;

	err = check_init_attr(dev, init);
	if (!err && init->qp_type == IB_QPT_RAW_PACKET)
		err = hcasim_raw_create(qp, init);
	if (err)
		return err;

	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	set_mtu(qp, IB_MTU_4096);
	INIT_LIST_HEAD(&qp->waiter);
	INIT_WORK(&qp->failure_work, failure_work);
	refcount_set(&qp->refs, 1);
	init_completion(&qp->released);

	err = alloc_rings(qp, &init->cap);
	if (!err) {
		qp->attr.cap = init->cap;
		mutex_lock(&dev->mutex);
		err = publish(qp);
		mutex_unlock(&dev->mutex);
	}
	if (err)
		free_resources(qp);
	return err;
}

static void leave_cq(struct ib_cq *ibcq)
{
	struct hcasim_cq *cq = to_hcasim_cq(ibcq);

	if (!--cq->nr_queues)
		hcasim_event_quiesce(cq);
}

static int hcasim_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct hcasim_dev *dev = to_hcasim(ibqp->device);
	struct hcasim_qp *qp = to_hcasim_qp(ibqp);

	mutex_lock(&dev->mutex);
	/* The owner has let go, and is past hearing of the last WQE. */
	ibqp->event_handler = NULL;
	reset(qp);
	qp->closed = true;
	xa_erase(&dev->qps, ibqp->qp_num);
	dev->nr_qps--;
	leave_cq(ibqp->send_cq);
	leave_cq(ibqp->recv_cq);
	mutex_unlock(&dev->mutex);

	hcasim_qp_put(qp);
	wait_for_completion(&qp->released);
	cancel_work_sync(&qp->failure_work);
	free_resources(qp);
	return 0;
}

const struct ib_device_ops hcasim_qp_ops = {
	.create_qp = hcasim_create_qp,
	.modify_qp = hcasim_modify_qp,
	.query_qp = hcasim_query_qp,
	.destroy_qp = hcasim_destroy_qp,
	.post_send = hcasim_post_send,
	INIT_RDMA_OBJ_SIZE(ib_qp, hcasim_qp, ibqp),
};
