// SPDX-License-Identifier: GPL-2.0
/*
 * Send queues. A request is copied to the ring and, unless one before it is
 * waiting, carried out by the same call.
 */
#include <linux/delay.h>

#include "hcasim.h"

/* In place of a completion status: leave the request at the head of the ring. */
#define MUST_WAIT (-1)

enum {
	OP_LOCAL = BIT(0),	/* never reaches the link */
	OP_WRITE = BIT(1),
	OP_READ = BIT(2),
	OP_RECEIVE = BIT(3),	/* uses up one of the peer's receives */
};

static const struct operation {
	u8 kind;
	u8 send_opcode;
	u8 recv_opcode;
	u8 recv_flags;
} operations[] = {
	[IB_WR_SEND] = { OP_RECEIVE, IB_WC_SEND, IB_WC_RECV },
	[IB_WR_SEND_WITH_IMM] = {
		OP_RECEIVE, IB_WC_SEND, IB_WC_RECV, IB_WC_WITH_IMM
	},
	[IB_WR_SEND_WITH_INV] = {
		OP_RECEIVE, IB_WC_SEND, IB_WC_RECV, IB_WC_WITH_INVALIDATE
	},
	[IB_WR_RDMA_WRITE] = { OP_WRITE, IB_WC_RDMA_WRITE },
	[IB_WR_RDMA_WRITE_WITH_IMM] = {
		OP_WRITE | OP_RECEIVE, IB_WC_RDMA_WRITE,
		IB_WC_RECV_RDMA_WITH_IMM, IB_WC_WITH_IMM
	},
	[IB_WR_RDMA_READ] = { OP_READ, IB_WC_RDMA_READ },
	[IB_WR_RDMA_READ_WITH_INV] = { OP_READ, IB_WC_RDMA_READ },
	[IB_WR_LOCAL_INV] = { OP_LOCAL, IB_WC_LOCAL_INV },
	[IB_WR_REG_MR] = { OP_LOCAL, IB_WC_REG_MR },
};

/* One request while it is being carried out. */
struct transfer {
	struct hcasim_qp *qp;
	const struct hcasim_send_wqe *wqe;
	const struct operation *op;
	struct hcasim_cursor local;
	struct hcasim_trip trip;	/* answered now, until it crosses the link */
};

static void cross_link(struct transfer *t)
{
	struct hcasim_dev *dev = to_hcasim(t->qp->ibqp.device);

	t->trip = hcasim_link_cross(&dev->link, dev->settings, t->qp->ibqp.qp_num,
				    t->qp->dest_qpn, t->op->kind & OP_READ,
				    t->wqe->length, t->trip.answered_at_ns);
}

static int access_remote(struct transfer *t, struct hcasim_qp *peer)
{
	bool read = t->op->kind & OP_READ;
	struct hcasim_cursor remote = {
		.pd = peer->ibqp.pd,
		.next_sge = &t->wqe->remote,
		.access = read ? IB_ACCESS_REMOTE_READ : IB_ACCESS_REMOTE_WRITE,
	};
	bool copied = READ_ONCE(peer->access) & remote.access &&
		      hcasim_copy(read ? &t->local : &remote,
				  read ? &remote : &t->local, t->wqe->length);

	hcasim_cursor_close(&remote);
	if (copied)
		return IB_WC_SUCCESS;
	if (t->local.faulted)
		return IB_WC_LOC_PROT_ERR;
	hcasim_qp_fail_remotely(peer, IB_EVENT_QP_ACCESS_ERR);
	return IB_WC_REM_ACCESS_ERR;
}

static int deliver(struct transfer *t, struct hcasim_qp *peer)
{
	struct hcasim_message message = {
		.payload = t->op->kind & OP_WRITE ? NULL : &t->local,
		.cqe = {
			.visible_at_ns = t->trip.arrives_at_ns,
			.byte_len = t->wqe->length,
			.imm_data = t->wqe->imm_data,
			.opcode = t->op->recv_opcode,
			.wc_flags = t->op->recv_flags,
			.solicited = t->wqe->flags & IB_SEND_SOLICITED,
		},
	};
	union rdma_network_hdr header;
	enum ib_wc_status status;

	if (peer->ibqp.qp_type == IB_QPT_GSI) {
		message.header = &header;
		message.header_len = sizeof(header);
		message.cqe.wc_flags = IB_WC_GRH | IB_WC_WITH_NETWORK_HDR_TYPE;
		message.cqe.network_hdr_type = hcasim_roce_header(t->wqe->ah,
								  &header);
	}

	status = hcasim_recv_deliver(peer, &message);
	if (!status || t->local.faulted)
		return status;
	return status == IB_WC_LOC_LEN_ERR ? IB_WC_REM_INV_REQ_ERR :
					     IB_WC_REM_OP_ERR;
}

static int receiver_not_ready(struct hcasim_qp *qp, struct hcasim_qp *peer)
{
	/* A datagram is lost, and its sender none the wiser. */
	if (qp->ibqp.qp_type == IB_QPT_GSI)
		return IB_WC_SUCCESS;
	/* If there are receives, a fault hides them; its end resumes everyone. */
	if (peer->rq->posted == peer->rq->completed && list_empty(&qp->waiter))
		list_add_tail(&qp->waiter, &peer->rq->waiters);
	return MUST_WAIT;
}

static int respond(struct transfer *t, struct hcasim_qp *peer)
{
	u32 packets = ((max(t->wqe->length, 1U) - 1) >> t->qp->mtu_shift) + 1;
	int status = IB_WC_SUCCESS;

	if (unlikely(!hcasim_qp_is_receiving(peer)))
		return IB_WC_RETRY_EXC_ERR;
	if (t->op->kind & OP_RECEIVE && unlikely(!hcasim_recv_ready(peer)))
		return receiver_not_ready(t->qp, peer);

	cross_link(t);
	t->qp->sent_packets += packets;
	peer->received_packets += packets;
	if (t->op->kind & (OP_WRITE | OP_READ))
		status = access_remote(t, peer);
	if (!status && t->op->kind & OP_RECEIVE)
		status = deliver(t, peer);
	return status;
}

static int execute_local(struct ib_pd *pd, const struct hcasim_send_wqe *wqe)
{
	bool ok = wqe->opcode == IB_WR_REG_MR ?
		  hcasim_mr_register(pd, wqe->key, wqe->access) :
		  hcasim_mr_invalidate(pd, wqe->key);

	return ok ? IB_WC_SUCCESS : IB_WC_MW_BIND_ERR;
}

static int execute_remote(struct transfer *t, struct hcasim_qp *peer)
{
	int status;

	t->local.pd = t->qp->ibqp.pd;
	t->local.next_sge = t->wqe->sges;
	t->local.access = t->op->kind & OP_READ ? IB_ACCESS_LOCAL_WRITE : 0;

	if (t->qp->raw) {
		cross_link(t);
		status = hcasim_raw_send(t->qp, &t->local, t->wqe->length);
	} else {
		spin_lock(&peer->rq->lock);
		status = respond(t, peer);
		spin_unlock(&peer->rq->lock);
	}
	hcasim_cursor_close(&t->local);

	if (!status && t->wqe->opcode == IB_WR_RDMA_READ_WITH_INV)
		status = execute_local(t->local.pd, t->wqe);
	return status;
}

/* Returns the request's completion status, or MUST_WAIT. */
static int execute(struct transfer *t)
{
	struct hcasim_qp *qp = t->qp;
	struct hcasim_settings *set = hcasim_settings(qp->ibqp.device);

	if (unlikely(qp->state == IB_QPS_ERR || qp->state == IB_QPS_SQE)) {
		/* A QP with an SRQ is drained through its send queue alone. */
		t->trip.answered_at_ns = max(t->trip.answered_at_ns,
					     READ_ONCE(qp->last_recv_at_ns));
		return hcasim_fault_names(&set->faults.withhold_flush, &qp->ibqp) ?
		       MUST_WAIT : IB_WC_WR_FLUSH_ERR;
	}
	if (unlikely(qp->state != IB_QPS_RTS) ||
	    hcasim_fault_names(&set->faults.stall, &qp->ibqp))
		return MUST_WAIT;
	if (t->op->kind & OP_LOCAL)
		return execute_local(qp->ibqp.pd, t->wqe);
	if (qp->raw)
		return execute_remote(t, NULL);
	if (unlikely(!qp->peer))
		return IB_WC_RETRY_EXC_ERR;
	if (hcasim_fault_names(&set->faults.stall, &qp->peer->ibqp))
		return MUST_WAIT;
	return execute_remote(t, qp->peer);
}

static void complete_send(struct transfer *t, enum ib_wc_status status)
{
	struct hcasim_qp *qp = t->qp;
	u32 index = qp->sq.completed++;

	qp->last_send_at_ns = max(qp->last_send_at_ns, t->trip.answered_at_ns);
	if (status || qp->signal_all || t->wqe->flags & IB_SEND_SIGNALED) {
		struct hcasim_cqe cqe = {
			.visible_at_ns = qp->last_send_at_ns,
			.wr_id = t->wqe->wr_id,
			.qp = qp,
			.byte_len = t->wqe->length,
			.sq_index = index,
			.status = status,
			.opcode = t->op->send_opcode,
		};

		hcasim_cq_push(to_hcasim_cq(qp->ibqp.send_cq), &cqe);
	}
	if (unlikely(status) && qp->state != IB_QPS_ERR)
		hcasim_qp_fail(qp);
}

static void run(struct hcasim_qp *qp)
{
	u64 now_ns;

	lockdep_assert_held(&qp->sq.lock);
	if (qp->sq.completed == qp->sq.posted)
		return;

	now_ns = ktime_get_ns();
	do {
		struct transfer t = {
			.qp = qp,
			.wqe = hcasim_wqe(&qp->sq, qp->sq.completed),
			.trip.answered_at_ns = now_ns,
		};
		int status;

		t.op = &operations[t.wqe->opcode];
		status = execute(&t);
		if (status == MUST_WAIT)
			return;
		complete_send(&t, status);
	} while (qp->sq.completed != qp->sq.posted);
}

/* Try again what had to wait, or flush it if the QP has failed since. */
void hcasim_send_resume(struct hcasim_qp *qp)
{
	unsigned long flags;

	spin_lock_irqsave(&qp->sq.lock, flags);
	run(qp);
	spin_unlock_irqrestore(&qp->sq.lock, flags);
}

static int check_request(struct hcasim_qp *qp, const struct ib_send_wr *wr)
{
	if ((u32)wr->opcode >= ARRAY_SIZE(operations) ||
	    !operations[wr->opcode].kind || wr->send_flags & IB_SEND_INLINE)
		return -EINVAL;
	if (!(operations[wr->opcode].kind & OP_LOCAL) &&
	    (u32)wr->num_sge > qp->sq.max_sge)
		return -EINVAL;
	if (wr->opcode == IB_WR_RDMA_READ_WITH_INV && !wr->num_sge)
		return -EINVAL;
	/* In ERR anything is flushed: ib_drain_sq() posts a write to any QP. */
	if (qp->state != IB_QPS_ERR && qp->state != IB_QPS_SQE &&
	    (qp->state != IB_QPS_RTS ||
	     (qp->ibqp.qp_type != IB_QPT_RC && wr->opcode != IB_WR_SEND)))
		return -EINVAL;
	if (qp->sq.posted - READ_ONCE(qp->send_reaped) >= qp->sq.size)
		return -ENOMEM;
	return 0;
}

static int enqueue(struct hcasim_qp *qp, const struct ib_send_wr *wr)
{
	struct hcasim_send_wqe *wqe = hcasim_wqe(&qp->sq, qp->sq.posted);
	u8 kind = operations[wr->opcode].kind;
	u64 length = 0;

	if (!(kind & OP_LOCAL))
		length = hcasim_copy_sges(wqe->sges, wr->sg_list, wr->num_sge);
	if (length > HCASIM_MAX_MESSAGE_BYTES)
		return -EINVAL;

	wqe->wr_id = wr->wr_id;
	wqe->length = length;
	wqe->opcode = wr->opcode;
	wqe->flags = wr->send_flags;
	wqe->imm_data = wr->ex.imm_data;
	if (kind & (OP_WRITE | OP_READ)) {
		wqe->remote.addr = rdma_wr(wr)->remote_addr;
		wqe->remote.lkey = rdma_wr(wr)->rkey;
		wqe->remote.length = length;
		if (wr->opcode == IB_WR_RDMA_READ_WITH_INV)
			wqe->key = wqe->sges[0].lkey;
	} else if (wr->opcode == IB_WR_REG_MR) {
		wqe->key = reg_wr(wr)->key;
		wqe->access = reg_wr(wr)->access;
	} else if (qp->ibqp.qp_type == IB_QPT_GSI) {
		wqe->ah = ud_wr(wr)->ah;
	}
	qp->sq.posted++;
	return 0;
}

/*
 * As if preempted, so the QP may be gone afterwards. Under PREEMPT_RT the callers
 * take turns, and so sleep as they would on any lock of a driver's.
 */
static void linger(u32 msecs)
{
	static DEFINE_SPINLOCK(turn);

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		spin_lock(&turn);
	mdelay(msecs);
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		spin_unlock(&turn);
}

int hcasim_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr)
{
	u32 linger_msecs = READ_ONCE(hcasim_settings(ibqp->device)->faults.linger_msecs);
	struct hcasim_qp *qp = to_hcasim_qp(ibqp);
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&qp->sq.lock, flags);
	for (; wr; wr = wr->next) {
		err = check_request(qp, wr) ?: enqueue(qp, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	run(qp);
	spin_unlock_irqrestore(&qp->sq.lock, flags);
	if (unlikely(linger_msecs))
		linger(linger_msecs);
	return err;
}
