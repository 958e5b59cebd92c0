// SPDX-License-Identifier: GPL-2.0
/*
 * hfi1 and qib. They run their transport on the host, in rdmavt, whose public
 * structures show the rings of kernel and user QPs alike. As in hfi1's own
 * qp_stats, no QP lock is taken: each value is exact, but a busy QP moves on
 * between one and the next.
 */
#include <linux/hash.h>
#include <rdma/ib_dim_vendor.h>
#include <rdma/rdma_vt.h>
#include <rdma/rdmavt_cq.h>
#include <rdma/rdmavt_qp.h>

struct ring_ends {
	u32 head;
	u32 tail;
};

/* Also turns away an rdmavt that was built from other headers than ours. */
static bool hfi1_match(struct ib_device *ibdev)
{
	const struct ib_device_ops *ops = &ibdev->ops;

	return ops->size_ib_qp == sizeof(struct rvt_qp) &&
	       ops->size_ib_cq == sizeof(struct rvt_cq) &&
	       ops->size_ib_srq == sizeof(struct rvt_srq) &&
	       ops->size_ib_ah == sizeof(struct rvt_ah) &&
	       ib_uses_virt_dma(ibdev);
}

/*
 * rdmavt lists a QP from INIT until it is reset or destroyed, and then waits
 * for an RCU grace period. So a listed QP keeps its rings and its CQs until
 * rcu_read_unlock().
 */
static struct rvt_qp *listed_qp(struct ib_qp *ibqp)
{
	struct rvt_dev_info *rdi = ib_to_rvt(ibqp->device);
	struct rvt_qp *qp = ibqp_to_rvtqp(ibqp);
	u8 port = READ_ONCE(qp->port_num) ?: 1;

	return rvt_lookup_qpn(rdi, rdi->ports[port - 1], ibqp->qp_num) == qp ?
	       qp : NULL;
}

/* The lock keeps a resize from freeing the ring. */
static struct ring_ends cq_ends(struct ib_cq *ibcq)
{
	struct rvt_cq *cq = ibcq_to_rvtcq(ibcq);
	struct ring_ends ends;

	spin_lock_irq(&cq->lock);
	ends.head = ib_cq_head(ibcq);
	ends.tail = ib_cq_tail(ibcq);
	spin_unlock_irq(&cq->lock);
	return ends;
}

/* A process can write anything to its ring's ends: never index with them. */
static struct ring_ends rq_ends(const struct rvt_rq *rq)
{
	if (rq->wq)
		return (struct ring_ends) { RDMA_READ_UAPI_ATOMIC(rq->wq->head),
					    RDMA_READ_UAPI_ATOMIC(rq->wq->tail) };
	return (struct ring_ends) { READ_ONCE(rq->kwq->head),
				    READ_ONCE(rq->kwq->tail) };
}

static void describe_ends(struct ib_dim_fields *out, const char *head_key,
			  const char *tail_key, struct ring_ends ends)
{
	out->number(out, head_key, ends.head);
	out->number(out, tail_key, ends.tail);
}

static void describe_send_ring(struct rvt_qp *qp, struct ib_dim_fields *out)
{
	out->number(out, "s-last", qp->s_last);
	out->number(out, "s-acked", qp->s_acked);
	out->number(out, "s-cur", qp->s_cur);
	out->number(out, "s-tail", qp->s_tail);
	out->number(out, "s-head", qp->s_head);
	out->number(out, "s-size", qp->s_size);
	out->number(out, "s-avail", qp->s_avail);
}

static void describe_reliability(struct rvt_qp *qp, struct ib_dim_fields *out)
{
	struct rvt_dev_info *rdi = ib_to_rvt(qp->ibqp.device);

	out->number(out, "ack-tail", qp->s_tail_ack_queue);
	out->number(out, "ack-head", qp->r_head_ack_queue);
	out->number(out, "ack-size", rvt_max_atomic(rdi));
	out->number(out, "acked-psn", qp->s_last_psn & rdi->dparms.psn_mask);
	out->number(out, "retries-left", qp->s_retry);
	out->number(out, "rnr-retries-left", qp->s_rnr_retry);
}

static void describe_rings(struct rvt_qp *qp, struct ib_dim_fields *out)
{
	describe_send_ring(qp, out);
	if (qp->ibqp.qp_type == IB_QPT_RC)
		describe_reliability(qp, out);
	/* Resizing an SRQ frees its ring, lock included, with no grace period. */
	if (!qp->ibqp.srq) {
		describe_ends(out, "r-head", "r-tail", rq_ends(&qp->r_rq));
		out->number(out, "r-size", qp->r_rq.size);
	}
	describe_ends(out, "send-cq-head", "send-cq-tail", cq_ends(qp->ibqp.send_cq));
	describe_ends(out, "recv-cq-head", "recv-cq-tail", cq_ends(qp->ibqp.recv_cq));
}

static void hfi1_describe_qp(struct ib_qp *ibqp, const struct ib_qp_attr *attr,
			     struct ib_dim_fields *out)
{
	struct rvt_qp *qp;

	rcu_read_lock();
	qp = listed_qp(ibqp);
	if (qp)
		describe_rings(qp, out);
	rcu_read_unlock();
}

/* Where rdmavt's iterator finds it: two slots for each port, then the hash. */
static u32 table_slot(struct rvt_qp *qp)
{
	struct rvt_dev_info *rdi = ib_to_rvt(qp->ibqp.device);
	u32 qpn = qp->ibqp.qp_num;

	if (qpn <= 1)
		return qpn;
	return 2 * rdi->ibdev.phys_port_cnt + hash_32(qpn, rdi->qp_dev->qp_table_bits);
}

static void show_requester(struct rvt_qp *qp, struct seq_file *seq)
{
	static const char *const types[] = {
		[IB_QPT_SMI] = "SMI", [IB_QPT_GSI] = "GSI", [IB_QPT_RC] = "RC",
		[IB_QPT_UC] = "UC", [IB_QPT_UD] = "UD",
	};
	u32 last = READ_ONCE(qp->s_last);
	struct rvt_swqe *oldest = rvt_get_swqe_ptr(qp, last);
	bool idle = qp->s_acked == last && qp->s_cur == last &&
		    qp->s_tail == last && qp->s_head == last;

	seq_printf(seq, "N %u %c QP %x R %u %s %u %u f=%x", table_slot(qp),
		   idle ? 'I' : 'B', qp->ibqp.qp_num, atomic_read(&qp->refcount),
		   types[qp->ibqp.qp_type], qp->state, oldest->wr.opcode,
		   qp->s_flags);
	/* hfi1 alone knows what is waiting for SDMA and PIO. */
	seq_puts(seq, " 0 0 0");
	seq_printf(seq, " %u %u %u SPSN %x %x %x %x %x RPSN %x", qp->timeout,
		   oldest->ssn, qp->s_lsn, qp->s_last_psn, qp->s_psn,
		   qp->s_next_psn, qp->s_sending_psn, qp->s_sending_hpsn, qp->r_psn);
	seq_printf(seq, " S(%u %u %u %u %u %u %u)", last, qp->s_acked, qp->s_cur,
		   qp->s_tail, qp->s_head, qp->s_size, qp->s_avail);
}

static void show_path(struct rvt_qp *qp, struct seq_file *seq)
{
	seq_printf(seq, " RQP %x LID %x SL %u MTU %u %u %u %u %u", qp->remote_qpn,
		   rdma_ah_get_dlid(&qp->remote_ah_attr),
		   rdma_ah_get_sl(&qp->remote_ah_attr), qp->pmtu, qp->s_retry,
		   qp->s_retry_cnt, qp->s_rnr_retry_cnt, qp->s_rnr_retry);
	/* What hfi1 prints for a QP with no SDMA engine and no send context. */
	seq_printf(seq, " SDE %p,0 SC %p,0", NULL, NULL);
}

static void show_line(struct rvt_qp *qp, struct seq_file *seq)
{
	static const struct rvt_ack_entry no_ack;
	struct ring_ends send_cq = cq_ends(qp->ibqp.send_cq);
	u8 ack_tail = READ_ONCE(qp->s_tail_ack_queue);
	const struct rvt_ack_entry *ack;
	struct ib_srq *srq = qp->ibqp.srq;

	ack = qp->s_ack_queue ? &qp->s_ack_queue[ack_tail] : &no_ack;
	show_requester(qp, seq);
	seq_printf(seq, " R(%u %u %u)", ack_tail, qp->r_head_ack_queue,
		   rvt_max_atomic(ib_to_rvt(qp->ibqp.device)));
	show_path(qp, seq);
	seq_printf(seq, " SCQ %u %u PID %d OS %x %x E %x %x %x RNR %u %s %u\n",
		   send_cq.head, send_cq.tail, qp->pid, qp->s_state,
		   qp->s_ack_state, ack->opcode, ack->psn, ack->lpsn,
		   qp->r_min_rnr_timer, srq ? "SRQ" : "RQ",
		   srq ? ibsrq_to_rvtsrq(srq)->rq.size : qp->r_rq.size);
}

static void hfi1_show_qp(struct ib_qp *ibqp, struct seq_file *seq)
{
	struct rvt_qp *qp;

	rcu_read_lock();
	qp = listed_qp(ibqp);
	if (qp)
		show_line(qp, seq);
	rcu_read_unlock();
}

static const struct ib_dim_vendor hfi1 = {
	.name = "hfi1",
	.queries_transport = true,
	.match = hfi1_match,
	.describe_qp = hfi1_describe_qp,
	.qp_file = "hfi1_qp_stats",
	.show_qp = hfi1_show_qp,
};
MODULE_IB_DIM_VENDOR(hfi1, RDMA_DRIVER_HFI1, 15);
MODULE_IB_DIM_VENDOR(hfi1, RDMA_DRIVER_QIB, 16);

MODULE_DESCRIPTION("ib_dim back end for hfi1 and qib (rdmavt)");
MODULE_LICENSE("GPL");
