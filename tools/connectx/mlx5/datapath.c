// SPDX-License-Identifier: GPL-2.0
/* Between a QP's entries and the transport's requests and completions. */
#include "mlx5/cq.h"
#include "mlx5/eq.h"
#include "mlx5/ethernet.h"
#include "mlx5/mkey.h"
#include "mlx5/qp.h"
#include "mlx5/srq.h"
#include "mlx5/wqe.h"
#include "transport/port.h"

/* The values of fm_ce_se's top bits from this one up wait for earlier requests. */
#define WEAKEST_FULL_FENCE (2 << 5)
#define QKEY_IS_THE_QPS BIT(31)
#define CQE_HAS_NETWORK_HEADER BIT(28)
#define DEFAULT_PKEY 0xffff

/* What a send's completion must repeat of its entry. */
union cookie {
	u32 word;
	struct {
		u16 index;
		u8 opcode;
		u8 strides;
	};
};

static bool parse_opcode(u8 opcode, enum ibv_wr_opcode *verb)
{
	static const u8 opcodes[] = {
		[IBV_WR_RDMA_WRITE] = MLX5_OPCODE_RDMA_WRITE,
		[IBV_WR_RDMA_WRITE_WITH_IMM] = MLX5_OPCODE_RDMA_WRITE_IMM,
		[IBV_WR_SEND] = MLX5_OPCODE_SEND,
		[IBV_WR_SEND_WITH_IMM] = MLX5_OPCODE_SEND_IMM,
		[IBV_WR_RDMA_READ] = MLX5_OPCODE_RDMA_READ,
		[IBV_WR_ATOMIC_CMP_AND_SWP] = MLX5_OPCODE_ATOMIC_CS,
		[IBV_WR_ATOMIC_FETCH_AND_ADD] = MLX5_OPCODE_ATOMIC_FA,
		[IBV_WR_SEND_WITH_INV] = MLX5_OPCODE_SEND_INVAL,
	};
	const u8 *found = memchr(opcodes, opcode, sizeof(opcodes));

	if (found)
		*verb = found - opcodes;
	return found;
}

static bool parse_address(const struct qp *qp, struct wqe *wqe, struct route *route)
{
	const struct mlx5_wqe_av *av = wqe_take(wqe, sizeof(*av));

	if (!av)
		return false;
	port_route(route, extract32(be32_to_cpu(av->grh_gid_fl), 20, 8), av->rgid, av->rmac);
	route->hop_limit = av->hop_limit;
	route->qpn = extract32(be32_to_cpu(av->dqp_dct), 0, 24);
	route->qkey = be32_to_cpu(av->key.qkey.qkey);
	if (route->qkey & QKEY_IS_THE_QPS)
		route->qkey = qp->qkey;
	return true;
}

static bool parse_remote(struct wqe *wqe, struct operation *operation)
{
	const struct mlx5_wqe_raddr_seg *remote = wqe_take(wqe, sizeof(*remote));
	const struct mlx5_wqe_atomic_seg *atomic;

	if (!remote)
		return false;
	operation->remote.addr = be64_to_cpu(remote->raddr);
	operation->remote.lkey = be32_to_cpu(remote->rkey);
	if (!is_atomic(operation->opcode))
		return true;

	atomic = wqe_take(wqe, sizeof(*atomic));
	if (!atomic)
		return false;
	operation->swap_or_add = be64_to_cpu(atomic->swap_add);
	operation->compare = be64_to_cpu(atomic->compare);
	return true;
}

static bool parse_umr(struct wqe *wqe, struct buffer *buffer)
{
	const struct mlx5_wqe_umr_ctrl_seg *control = (const void *)wqe->data + wqe->offset;
	u32 bytes = sizeof(*control) + SIZE(mkc);

	if (!wqe_take(wqe, bytes))
		return false;
	if (control->flags & MLX5_WQE_UMR_CTRL_FLAG_INLINE)
		return buffer_add_inline(buffer, control, wqe->bytes - sizeof(wqe->control));
	return buffer_add_inline(buffer, control, bytes) && wqe_take_data(wqe, buffer);
}

static bool parse(const struct qp *qp, struct wqe *wqe, struct send_request *request)
{
	struct operation *operation = &request->operation;

	request->signalled = wqe->control.fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE;
	request->fenced = wqe->control.fm_ce_se >= WEAKEST_FULL_FENCE;
	request->local = wqe->opcode == MLX5_OPCODE_NOP || wqe->opcode == MLX5_OPCODE_UMR;
	operation->solicited = wqe->control.fm_ce_se & MLX5_WQE_CTRL_SOLICITED;
	operation->immediate = be32_to_cpu(wqe->control.imm);
	if (request->local)
		return wqe->opcode == MLX5_OPCODE_NOP || parse_umr(wqe, &request->buffer);

	if (!parse_opcode(wqe->opcode, &operation->opcode))
		return false;
	if (qp->type == IBV_QPT_UD && !parse_address(qp, wqe, &request->route))
		return false;
	if ((is_write(operation->opcode) || has_response(operation->opcode)) &&
	    !parse_remote(wqe, operation))
		return false;
	return wqe_take_data(wqe, &request->buffer);
}

static bool fetch_send(struct qp *qp, struct send_request *request)
{
	struct mlx5_qp *mqp = to_mlx5(qp);
	union cookie cookie;
	struct wqe wqe;

	if (GET(qpc, mqp->context, no_sq) || !wqe_fetch(&mqp->sends, &wqe))
		return false;
	cookie.index = wqe.index;
	cookie.opcode = wqe.opcode;
	cookie.strides = mqp->sends.taken - wqe.index;
	request->cookie = cookie.word;
	if (!parse(qp, &wqe, request))
		request->status = IBV_WC_LOC_QP_OP_ERR;
	return true;
}

static bool fetch_recv(struct qp *qp, struct recv_request *request)
{
	struct mlx5_qp *mqp = to_mlx5(qp);

	if (qp->has_srq)
		return srq_fetch(GET(qpc, mqp->context, srqn_rmpn_xrqn), request);
	request->cookie = mqp->receives.taken;
	/* A QP with no receive ring has its send ring first. */
	return mqp->sends.offset && wqe_fetch_receive(&mqp->receives, &request->buffer);
}

static enum ibv_wc_status run_local(struct qp *qp, const struct send_request *request)
{
	union cookie cookie = { request->cookie };

	if (cookie.opcode == MLX5_OPCODE_NOP)
		return IBV_WC_SUCCESS;
	return mkey_run_umr(qp->pd, request->operation.immediate, &request->buffer);
}

static void set_syndrome(struct mlx5_cqe64 *cqe, enum ibv_wc_status status)
{
	static const u8 syndromes[] = {
		[IBV_WC_LOC_LEN_ERR] = MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR,
		[IBV_WC_LOC_QP_OP_ERR] = MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR,
		[IBV_WC_LOC_PROT_ERR] = MLX5_CQE_SYNDROME_LOCAL_PROT_ERR,
		[IBV_WC_WR_FLUSH_ERR] = MLX5_CQE_SYNDROME_WR_FLUSH_ERR,
		[IBV_WC_MW_BIND_ERR] = MLX5_CQE_SYNDROME_MW_BIND_ERR,
		[IBV_WC_BAD_RESP_ERR] = MLX5_CQE_SYNDROME_BAD_RESP_ERR,
		[IBV_WC_LOC_ACCESS_ERR] = MLX5_CQE_SYNDROME_LOCAL_ACCESS_ERR,
		[IBV_WC_REM_INV_REQ_ERR] = MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR,
		[IBV_WC_REM_ACCESS_ERR] = MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR,
		[IBV_WC_REM_OP_ERR] = MLX5_CQE_SYNDROME_REMOTE_OP_ERR,
		[IBV_WC_RETRY_EXC_ERR] = MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR,
		[IBV_WC_RNR_RETRY_EXC_ERR] = MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR,
	};

	((u8 *)cqe)[offsetof(struct mlx5_err_cqe, syndrome)] = syndromes[status];
}

static void add_entry(struct mlx5_qp *qp, u32 cqn, struct mlx5_cqe64 *cqe, u8 opcode,
		      bool solicited)
{
	cqe->srqn_uidx = cpu_to_be32(GET(qpc, qp->context, user_index));
	cqe->sop_drop_qpn |= cpu_to_be32(qp->qpn);
	if (!cq_add_entry(cqn, cqe, opcode, solicited))
		qp_fail_soon(&qp->qp);
}

static void complete_send(struct qp *qp, const struct send_request *request)
{
	union cookie cookie = { request->cookie };
	struct mlx5_qp *mqp = to_mlx5(qp);
	struct mlx5_cqe64 cqe = {
		.byte_cnt = cpu_to_be32(request->buffer.bytes),
		.sop_drop_qpn = cpu_to_be32((u32)cookie.opcode << 24),
		.wqe_counter = cpu_to_be16(cookie.index),
	};

	mqp->sends_completed += cookie.strides;
	if (request->status)
		set_syndrome(&cqe, request->status);
	else if (!request->signalled)
		return;
	add_entry(mqp, GET(qpc, mqp->context, cqn_snd), &cqe,
		  request->status ? MLX5_CQE_REQ_ERR : MLX5_CQE_REQ, false);
}

static void complete_recv(struct qp *qp, const struct recv_request *request,
			  enum ibv_wc_status status, const struct packet *last, u32 bytes)
{
	static const u8 opcodes[] = {
		[IBV_WR_RDMA_WRITE_WITH_IMM] = MLX5_CQE_RESP_WR_IMM,
		[IBV_WR_SEND] = MLX5_CQE_RESP_SEND,
		[IBV_WR_SEND_WITH_IMM] = MLX5_CQE_RESP_SEND_IMM,
		[IBV_WR_SEND_WITH_INV] = MLX5_CQE_RESP_SEND_INV,
	};
	struct mlx5_cqe64 cqe = { .wqe_counter = cpu_to_be16(request->cookie) };
	struct mlx5_qp *mqp = to_mlx5(qp);
	u32 cqn = GET(qpc, mqp->context, cqn_rcv);

	if (status) {
		set_syndrome(&cqe, status);
		add_entry(mqp, cqn, &cqe, MLX5_CQE_RESP_ERR, false);
		return;
	}

	cqe.byte_cnt = cpu_to_be32(bytes);
	cqe.imm_inval_pkey = cpu_to_be32(qp->number == GSI_QPN ? DEFAULT_PKEY :
								 last->operation.immediate);
	/* enum network is in the order of this field's values. */
	cqe.flags_rqpn = cpu_to_be32(last->source_qpn | last->route.network << 24 |
				     (qp->type == IBV_QPT_UD ? CQE_HAS_NETWORK_HEADER : 0));
	add_entry(mqp, cqn, &cqe, opcodes[last->operation.opcode], last->operation.solicited);
}

static void raise_event(struct qp *qp, enum ibv_event_type event)
{
	static const u8 types[] = {
		[IBV_EVENT_QP_FATAL] = MLX5_EVENT_TYPE_CODING_LOCAL_WQ_CATASTROPHIC_ERROR,
		[IBV_EVENT_QP_REQ_ERR] = MLX5_EVENT_TYPE_CODING_INVALID_REQUEST_LOCAL_WQ_ERROR,
		[IBV_EVENT_QP_ACCESS_ERR] = MLX5_EVENT_TYPE_CODING_LOCAL_ACCESS_VIOLATION_WQ_ERROR,
		[IBV_EVENT_COMM_EST] = MLX5_EVENT_TYPE_CODING_COMMUNICATION_ESTABLISHED,
		[IBV_EVENT_QP_LAST_WQE_REACHED] = MLX5_EVENT_TYPE_CODING_LAST_WQE_REACHED,
	};

	eq_queue_event(types[event], to_mlx5(qp)->qpn);
}

const struct front_end mlx5_front_end = {
	.fetch_send = fetch_send,
	.fetch_recv = fetch_recv,
	.run_local = run_local,
	.complete_send = complete_send,
	.complete_recv = complete_recv,
	.raise_event = raise_event,
	.find_qp = qp_find,
	.find_region = mkey_find,
	.receive_ethernet = rq_receive,
};
