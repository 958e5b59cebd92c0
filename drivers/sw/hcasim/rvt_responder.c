// SPDX-License-Identifier: GPL-2.0
/* The receive side of an rdmavt QP. In this file @qp requests and @peer responds. */
#include <rdma/ib_pack.h>

#include "rvt.h"

static struct rvt_qp *find_peer(struct rvt_qp *qp)
{
	struct hcasim_rvt_dev *dev = to_hcasim_rvt(qp->ibqp.device);
	struct rvt_qp *peer = rvt_lookup_qpn(&dev->rdi, &dev->port, qp->remote_qpn);

	if (peer && peer->ibqp.qp_type == qp->ibqp.qp_type &&
	    READ_ONCE(peer->remote_qpn) == qp->ibqp.qp_num)
		return peer;
	return NULL;
}

static struct rvt_sge_state local_memory(struct rvt_swqe *wqe)
{
	struct rvt_sge_state memory = { .num_sge = wqe->wr.num_sge };

	if (memory.num_sge) {
		memory.sge = wqe->sg_list[0];
		memory.sg_list = &wqe->sg_list[1];
	}
	return memory;
}

/* The positions are copies, so the originals still say which MRs to release. */
static void copy(struct rvt_qp *peer, struct rvt_sge_state to,
		 struct rvt_sge_state from, u32 len)
{
	while (len) {
		u32 chunk = rvt_get_sge_length(&from.sge, len);

		/* A user may be watching the last byte for the rest to arrive. */
		rvt_copy_sge(peer, &to, from.sge.vaddr, chunk, false, true);
		rvt_update_sge(&from, chunk, false);
		len -= chunk;
	}
}

static bool get_remote(struct rvt_qp *peer, struct rvt_sge *sge, u64 addr,
		       u32 len, u32 rkey, int access)
{
	return peer->qp_access_flags & access &&
	       rvt_rkey_ok(peer, sge, len, addr, rkey, access);
}

static enum ib_wc_status read_or_write(struct rvt_qp *peer, struct rvt_swqe *wqe)
{
	bool read = wqe->wr.opcode == IB_WR_RDMA_READ;
	struct rvt_sge_state remote = { .num_sge = 1 };

	if (!wqe->length)
		return IB_WC_SUCCESS;
	if (!get_remote(peer, &remote.sge, wqe->rdma_wr.remote_addr, wqe->length,
			wqe->rdma_wr.rkey,
			read ? IB_ACCESS_REMOTE_READ : IB_ACCESS_REMOTE_WRITE))
		return IB_WC_REM_ACCESS_ERR;

	if (read)
		copy(peer, local_memory(wqe), remote, wqe->length);
	else
		copy(peer, remote, local_memory(wqe), wqe->length);
	rvt_put_mr(remote.sge.mr);
	return IB_WC_SUCCESS;
}

static enum ib_wc_status atomic(struct rvt_qp *peer, struct rvt_swqe *wqe)
{
	const struct ib_atomic_wr *wr = &wqe->atomic_wr;
	u64 *result = wqe->sg_list[0].vaddr;
	struct rvt_sge remote;

	if (!IS_ALIGNED(wr->remote_addr, sizeof(u64)))
		return IB_WC_REM_INV_REQ_ERR;
	if (!get_remote(peer, &remote, wr->remote_addr, sizeof(u64), wr->rkey,
			IB_ACCESS_REMOTE_ATOMIC))
		return IB_WC_REM_ACCESS_ERR;
	/* An MR's addresses need not be aligned as its memory is. */
	if (!IS_ALIGNED((uintptr_t)remote.vaddr | (uintptr_t)result, sizeof(u64))) {
		rvt_put_mr(remote.mr);
		return IB_WC_REM_INV_REQ_ERR;
	}

	if (wr->wr.opcode == IB_WR_ATOMIC_FETCH_AND_ADD)
		*result = atomic64_fetch_add(wr->compare_add, remote.vaddr);
	else
		*result = atomic64_cmpxchg(remote.vaddr, wr->compare_add, wr->swap);
	rvt_put_mr(remote.mr);
	return IB_WC_SUCCESS;
}

static void complete_receive(struct rvt_qp *peer, struct rvt_swqe *wqe)
{
	enum ib_wr_opcode opcode = wqe->wr.opcode;
	struct ib_wc wc = {
		.wr_id = peer->r_wr_id,
		.opcode = opcode == IB_WR_RDMA_WRITE_WITH_IMM ?
			  IB_WC_RECV_RDMA_WITH_IMM : IB_WC_RECV,
		.byte_len = wqe->length,
		.qp = &peer->ibqp,
		.ex.imm_data = wqe->wr.ex.imm_data,
		.src_qp = peer->remote_qpn,
		.slid = rdma_ah_get_dlid(&peer->remote_ah_attr),
		.port_num = peer->port_num,
	};

	if (opcode == IB_WR_SEND_WITH_INV) {
		if (!rvt_invalidate_rkey(peer, wc.ex.invalidate_rkey))
			wc.wc_flags = IB_WC_WITH_INVALIDATE;
	} else if (opcode != IB_WR_SEND) {
		wc.wc_flags = IB_WC_WITH_IMM;
	}

	clear_bit(RVT_R_WRID_VALID, &peer->r_aflags);
	/* If the CQ is full the QP goes to ERR, which takes both locks. */
	spin_lock(&peer->s_lock);
	rvt_recv_cq(peer, &wc, wqe->wr.send_flags & IB_SEND_SOLICITED);
	spin_unlock(&peer->s_lock);
}

static enum ib_wc_status receive(struct rvt_qp *peer, struct rvt_swqe *wqe)
{
	const struct hcasim_settings *set = to_hcasim_rvt(peer->ibqp.device)->settings;
	bool write = wqe->wr.opcode == IB_WR_RDMA_WRITE_WITH_IMM;
	enum ib_wc_status status = IB_WC_SUCCESS;
	int found = 0;

	if (!hcasim_fault_names(&set->faults.starve_receives, &peer->ibqp))
		found = rvt_get_rwqe(peer, write);
	if (found <= 0)
		return found ? IB_WC_REM_OP_ERR : IB_WC_RNR_RETRY_EXC_ERR;

	if (write)
		status = read_or_write(peer, wqe);
	else if (wqe->length > peer->r_len)
		status = IB_WC_REM_INV_REQ_ERR;
	else
		copy(peer, peer->r_sge, local_memory(wqe), wqe->length);
	rvt_put_ss(&peer->r_sge);
	if (!status)
		complete_receive(peer, wqe);
	return status;
}

static u8 next_ack_index(struct rvt_qp *peer, u8 index)
{
	return (index + 1) % rvt_max_atomic(ib_to_rvt(peer->ibqp.device));
}

/* The entry stays in the ring while the response is on the link. */
static void queue_ack(struct rvt_qp *peer, struct rvt_swqe *wqe)
{
	struct rvt_ack_entry *entry;

	spin_lock(&peer->s_lock);
	entry = &peer->s_ack_queue[peer->r_head_ack_queue];
	if (wqe->wr.opcode == IB_WR_RDMA_READ)
		entry->opcode = IB_OPCODE_RC_RDMA_READ_REQUEST;
	else if (wqe->wr.opcode == IB_WR_ATOMIC_CMP_AND_SWP)
		entry->opcode = IB_OPCODE_RC_COMPARE_SWAP;
	else
		entry->opcode = IB_OPCODE_RC_FETCH_ADD;
	entry->psn = wqe->psn;
	entry->lpsn = wqe->lpsn;
	peer->r_head_ack_queue = next_ack_index(peer, peer->r_head_ack_queue);
	spin_unlock(&peer->s_lock);
}

void hcasim_rvt_retire_ack(struct rvt_qp *qp)
{
	struct rvt_qp *peer;

	rcu_read_lock();
	peer = find_peer(qp);
	if (peer) {
		spin_lock_irq(&peer->s_lock);
		if (peer->s_tail_ack_queue != peer->r_head_ack_queue)
			peer->s_tail_ack_queue =
				next_ack_index(peer, peer->s_tail_ack_queue);
		spin_unlock_irq(&peer->s_lock);
	}
	rcu_read_unlock();
}

static enum ib_wc_status respond(struct rvt_qp *peer, struct rvt_swqe *wqe)
{
	enum ib_wr_opcode opcode = wqe->wr.opcode;
	enum ib_wc_status status;

	if (!(ib_rvt_state_ops[peer->state] & RVT_PROCESS_RECV_OK))
		return IB_WC_RETRY_EXC_ERR;

	if (opcode == IB_WR_RDMA_READ || opcode == IB_WR_RDMA_WRITE)
		status = read_or_write(peer, wqe);
	else if (hcasim_rvt_uses_ack_ring(wqe))
		status = atomic(peer, wqe);
	else
		status = receive(peer, wqe);

	if (!status) {
		peer->r_psn = wqe->lpsn + 1;
		if (hcasim_rvt_uses_ack_ring(wqe))
			queue_ack(peer, wqe);
	} else if (status != IB_WC_RNR_RETRY_EXC_ERR) {
		rvt_rc_error(peer, status == IB_WC_REM_INV_REQ_ERR ?
				   IB_WC_LOC_LEN_ERR : IB_WC_LOC_PROT_ERR);
	}
	return status;
}

/*
 * Carry out a request at the QP's peer, and return the status that the QP will
 * hear: IB_WC_RNR_RETRY_EXC_ERR for no receive, and on UC always success.
 */
enum ib_wc_status hcasim_rvt_respond(struct rvt_qp *qp, struct rvt_swqe *wqe)
{
	enum ib_wc_status status = IB_WC_RETRY_EXC_ERR;
	struct rvt_qp *peer;

	rcu_read_lock();
	peer = find_peer(qp);
	if (peer) {
		spin_lock_irq(&peer->r_lock);
		status = respond(peer, wqe);
		spin_unlock_irq(&peer->r_lock);
	}
	rcu_read_unlock();
	return qp->ibqp.qp_type == IB_QPT_UC ? IB_WC_SUCCESS : status;
}
