// SPDX-License-Identifier: GPL-2.0
/* The commands that create, change and query a QP. */
#include "mlx5/qp.h"

#include "transport/port.h"

enum rq_type { RQ_OWN, RQ_SHARED };

/* A command's opt_param_mask. */
enum {
	OPTPAR_RRE = BIT(1),
	OPTPAR_RAE = BIT(2),
	OPTPAR_RWE = BIT(3),
	OPTPAR_Q_KEY = BIT(5),
	OPTPAR_RNR_TIMEOUT = BIT(6),
	OPTPAR_RETRY_COUNT = BIT(12),
	OPTPAR_RNR_RETRY = BIT(13),
	OPTPAR_ACK_TIMEOUT = BIT(14),
};

static struct mlx5_qp *gsi;

static void qp_free(void *object)
{
	struct mlx5_qp *qp = object;

	if (qp == gsi)
		gsi = NULL;
	qp_set_state(&qp->qp, IBV_QPS_RESET);
	g_free(qp->pages.addresses);
	g_free(qp);
}

static struct table qps = { .first = FIRST_QPN, .limit = BIT(24), .destroy = qp_free };

struct qp *qp_find(u32 number)
{
	struct mlx5_qp *qp = number == GSI_QPN ? gsi : table_find(&qps, number);

	return qp ? &qp->qp : NULL;
}

static enum ibv_qp_type service_type(u32 st)
{
	switch (st) {
	case MLX5_QPC_ST_RC:
	case MLX5_QPC_ST_REG_UMR:
		return IBV_QPT_RC;
	case MLX5_QPC_ST_UC:
		return IBV_QPT_UC;
	case MLX5_QPC_ST_UD:
	case MLX5_QPC_ST_QP1:
		return IBV_QPT_UD;
	default:
		return 0;
	}
}

/* One buffer holds the receive ring and then the send ring. */
static void lay_out_rings(struct mlx5_qp *qp)
{
	const u8 *qpc = qp->context;

	qp->receives = (struct ring) {
		.pages = &qp->pages,
		.log_size = GET(qpc, qpc, log_rq_size),
		.log_stride = GET(qpc, qpc, log_rq_stride) + 4,
		.doorbell_record = GET(qpc, qpc, dbr_addr) + MLX5_RCV_DBR * sizeof(u32),
	};
	qp->sends = (struct ring) {
		.pages = &qp->pages,
		.log_size = GET(qpc, qpc, log_sq_size),
		.log_stride = MLX5_SEND_WQE_SHIFT,
		.doorbell_record = GET(qpc, qpc, dbr_addr) + MLX5_SND_DBR * sizeof(u32),
	};
	if (GET(qpc, qpc, rq_type) == RQ_OWN)
		qp->sends.offset = BIT(qp->receives.log_size + qp->receives.log_stride);
	qp->sends_completed = 0;
}

static enum command_status create_qp(const struct command *command)
{
	const u8 *qpc = AT(create_qp_in, command->in, qpc);
	struct mlx5_qp *qp;
	u32 qpn;

	if (!service_type(GET(qpc, qpc, st)))
		return STATUS_BAD_PARAM_ERR;
	qp = g_new0(struct mlx5_qp, 1);
	qpn = table_add(&qps, qp);
	if (!qpn)
		return STATUS_LIM_ERR;

	memcpy(qp->context, qpc, sizeof(qp->context));
	pages_init(&qp->pages, command, AT(create_qp_in, command->in, pas),
		   GET(qpc, qpc, log_page_size), GET(qpc, qpc, page_offset));
	lay_out_rings(qp);
	if (GET(qpc, qpc, st) == MLX5_QPC_ST_QP1)
		gsi = qp;
	qp->qpn = qpn;
	qp->qp.number = qp == gsi ? GSI_QPN : qpn;
	qp->qp.type = service_type(GET(qpc, qpc, st));
	qp->qp.has_srq = GET(qpc, qpc, rq_type) == RQ_SHARED;
	return answer_with_number(command, qpn);
}

/* Each field is taken on the way into one state, and later if the mask names it. */
static const struct {
	struct field field;
	enum ibv_qp_state state;
	u32 optpar;
} changeable[] = {
	{ BITS(qpc, pd), IBV_QPS_INIT, 0 },
	{ BITS(qpc, counter_set_id), IBV_QPS_INIT, 0 },
	{ BITS(qpc, primary_address_path.vhca_port_num), IBV_QPS_INIT, 0 },
	{ BITS(qpc, q_key), IBV_QPS_INIT, OPTPAR_Q_KEY },
	{ BITS(qpc, rre), IBV_QPS_INIT, OPTPAR_RRE },
	{ BITS(qpc, rwe), IBV_QPS_INIT, OPTPAR_RWE },
	{ BITS(qpc, rae), IBV_QPS_INIT, OPTPAR_RAE },
	{ BITS(qpc, mtu), IBV_QPS_RTR, 0 },
	{ BITS(qpc, remote_qpn), IBV_QPS_RTR, 0 },
	{ BITS(qpc, log_rra_max), IBV_QPS_RTR, 0 },
	{ BITS(qpc, min_rnr_nak), IBV_QPS_RTR, OPTPAR_RNR_TIMEOUT },
	{ BITS(qpc, log_sra_max), IBV_QPS_RTS, 0 },
	{ BITS(qpc, retry_count), IBV_QPS_RTS, OPTPAR_RETRY_COUNT },
	{ BITS(qpc, rnr_retry), IBV_QPS_RTS, OPTPAR_RNR_RETRY },
	{ BITS(qpc, primary_address_path.ack_timeout), IBV_QPS_RTS, OPTPAR_ACK_TIMEOUT },
};

static void merge_context(struct mlx5_qp *qp, const u8 *qpc, enum ibv_qp_state state, u32 optpar)
{
	bool entering = state == qp->qp.state + 1;
	size_t i;

	if (entering && state == IBV_QPS_RTR)
		memcpy(AT(qpc, qp->context, primary_address_path),
		       AT(qpc, qpc, primary_address_path), SIZE(ads));
	for (i = 0; i < ARRAY_SIZE(changeable); i++)
		if ((entering && changeable[i].state == state) || (changeable[i].optpar & optpar))
			field_set(qp->context, changeable[i].field,
				  field_get(qpc, changeable[i].field));
	if (entering && state == IBV_QPS_RTR)
		qp->qp.responder.expected_psn = GET(qpc, qpc, next_rcv_psn);
	if (entering && state == IBV_QPS_RTS)
		qp_start_sending_at(&qp->qp, GET(qpc, qpc, next_send_psn));
}

static void configure_transport(struct qp *qp, const u8 *qpc)
{
	const u8 *path = AT(qpc, qpc, primary_address_path);

	qp->pd = GET(qpc, qpc, pd);
	qp->qkey = GET(qpc, qpc, q_key);
	qp->access = GET(qpc, qpc, rre) * IBV_ACCESS_REMOTE_READ |
		     GET(qpc, qpc, rwe) * IBV_ACCESS_REMOTE_WRITE |
		     GET(qpc, qpc, rae) * IBV_ACCESS_REMOTE_ATOMIC;
	qp->mtu_bytes = MIN(128 << GET(qpc, qpc, mtu), LARGEST_MTU_BYTES);
	qp->ack_timeout = GET(ads, path, ack_timeout);
	qp->retry_count = GET(qpc, qpc, retry_count);
	qp->rnr_retry = GET(qpc, qpc, rnr_retry);
	qp->min_rnr_timer = GET(qpc, qpc, min_rnr_nak);
	qp->route.qpn = GET(qpc, qpc, remote_qpn);
	port_route(&qp->route, GET(ads, path, src_addr_index), AT(ads, path, rgid_rip),
		   AT(ads, path, rmac_47_32));
}

static enum command_status modify_qp(const struct command *command, u32 from_states,
				     enum ibv_qp_state state)
{
	struct mlx5_qp *qp = table_find(&qps, GET(rts2rts_qp_in, command->in, qpn));

	if (!qp)
		return STATUS_BAD_RES_ERR;
	if (!(from_states & BIT(qp->qp.state)))
		return STATUS_BAD_QP_STATE_ERR;

	if (state == IBV_QPS_RESET) {
		lay_out_rings(qp);
	} else if (state != IBV_QPS_ERR) {
		merge_context(qp, AT(rts2rts_qp_in, command->in, qpc), state,
			      GET(rts2rts_qp_in, command->in, opt_param_mask));
		configure_transport(&qp->qp, qp->context);
	}
	qp_set_state(&qp->qp, state);
	return STATUS_OK;
}

static enum command_status transition(const struct command *command)
{
	switch (command->opcode) {
	case MLX5_CMD_OP_RST2INIT_QP:
		return modify_qp(command, BIT(IBV_QPS_RESET), IBV_QPS_INIT);
	case MLX5_CMD_OP_INIT2INIT_QP:
		return modify_qp(command, BIT(IBV_QPS_INIT), IBV_QPS_INIT);
	case MLX5_CMD_OP_INIT2RTR_QP:
		return modify_qp(command, BIT(IBV_QPS_INIT), IBV_QPS_RTR);
	case MLX5_CMD_OP_RTR2RTS_QP:
		return modify_qp(command, BIT(IBV_QPS_RTR), IBV_QPS_RTS);
	case MLX5_CMD_OP_RTS2RTS_QP:
		return modify_qp(command, BIT(IBV_QPS_RTS), IBV_QPS_RTS);
	case MLX5_CMD_OP_SQERR2RTS_QP:
		return modify_qp(command, BIT(IBV_QPS_SQE), IBV_QPS_RTS);
	case MLX5_CMD_OP_2ERR_QP:
		return modify_qp(command, UINT32_MAX, IBV_QPS_ERR);
	default:
		return modify_qp(command, UINT32_MAX, IBV_QPS_RESET);
	}
}

static enum command_status query_qp(const struct command *command)
{
	static const u8 states[] = {
		[IBV_QPS_RESET] = MLX5_QPC_STATE_RST,
		[IBV_QPS_INIT] = MLX5_QPC_STATE_INIT,
		[IBV_QPS_RTR] = MLX5_QPC_STATE_RTR,
		[IBV_QPS_RTS] = MLX5_QPC_STATE_RTS,
		[IBV_QPS_SQE] = MLX5_QPC_STATE_SQER,
		[IBV_QPS_ERR] = MLX5_QPC_STATE_ERR,
	};
	const struct mlx5_qp *qp = table_find(&qps, GET(query_qp_in, command->in, qpn));
	u8 *qpc = AT(query_qp_out, command->out, qpc);
	const struct requester *requester;

	if (!qp)
		return STATUS_BAD_RES_ERR;
	requester = &qp->qp.requester;
	memcpy(qpc, qp->context, sizeof(qp->context));
	SET(qpc, qpc, state, states[qp->qp.state]);
	SET(qpc, qpc, next_send_psn, requester->send_psn);
	SET(qpc, qpc, last_acked_psn, psn_add(requester->unacked_psn, -1));
	SET(qpc, qpc, cur_retry_count, qp->qp.retry_count - requester->retries);
	SET(qpc, qpc, cur_rnr_retry, qp->qp.rnr_retry - requester->rnr_retries);
	SET(qpc, qpc, next_rcv_psn, qp->qp.responder.expected_psn);
	SET(qpc, qpc, rmsn, qp->qp.responder.messages);
	SET(qpc, qpc, hw_sq_wqebb_counter, qp->sends_completed);
	SET(qpc, qpc, sw_sq_wqebb_counter, ring_posted(&qp->sends));
	SET(qpc, qpc, hw_rq_counter, qp->receives.taken);
	SET(qpc, qpc, sw_rq_counter, ring_posted(&qp->receives));
	return STATUS_OK;
}

static enum command_status destroy_qp(const struct command *command)
{
	return table_remove(&qps, GET(destroy_qp_in, command->in, qpn));
}

ADD_COMMANDS(HANDLER(CREATE_QP, create_qp),
	     HANDLER(DESTROY_QP, destroy_qp),
	     HANDLER(RST2INIT_QP, transition),
	     HANDLER(INIT2INIT_QP, transition),
	     HANDLER(INIT2RTR_QP, transition),
	     HANDLER(RTR2RTS_QP, transition),
	     HANDLER(RTS2RTS_QP, transition),
	     HANDLER(SQERR2RTS_QP, transition),
	     HANDLER(2ERR_QP, transition),
	     HANDLER(2RST_QP, transition),
	     HANDLER(QUERY_QP, query_qp));
