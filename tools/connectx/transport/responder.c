// SPDX-License-Identifier: GPL-2.0
/* The receiving half of a QP: carrying out its peer's requests, once and in order. */
#include "transport/qp.h"

#include "transport/ethernet.h"
#include "transport/port.h"

static void answer(struct qp *qp, enum packet_kind kind, u32 psn, enum ibv_wc_status status)
{
	struct packet packet;

	if (qp->type != IBV_QPT_RC)
		return;
	qp_begin_packet(qp, &packet, kind, psn);
	packet.rnr_timer = qp->min_rnr_timer;
	packet.status = status;
	port_send(&packet);
}

static void complete_receive(struct qp *qp, enum ibv_wc_status status, const struct packet *last)
{
	struct responder *responder = &qp->responder;

	responder->has_receive = false;
	front_end->complete_recv(qp, &responder->receive, status, last, responder->received_bytes);
}

static bool take_receive(struct qp *qp)
{
	struct responder *responder = &qp->responder;

	if (!responder->has_receive) {
		memset(&responder->receive, 0, offsetof(struct recv_request, buffer.segments));
		responder->has_receive = front_end->fetch_recv(qp, &responder->receive);
	}
	return responder->has_receive;
}

/* An error that no receive reports. The unreliable services just lose the message. */
static bool refuse(struct qp *qp, enum ibv_wc_status status)
{
	qp->responder.in_message = false;
	if (qp->type != IBV_QPT_RC)
		return false;
	answer(qp, PACKET_NAK_FATAL, qp->responder.expected_psn, status);
	front_end->raise_event(qp, status == IBV_WC_REM_ACCESS_ERR ? IBV_EVENT_QP_ACCESS_ERR :
								     IBV_EVENT_QP_REQ_ERR);
	qp_set_state(qp, IBV_QPS_ERR);
	return false;
}

static bool fail_receive(struct qp *qp, enum ibv_wc_status status)
{
	answer(qp, PACKET_NAK_FATAL, qp->responder.expected_psn,
	       status == IBV_WC_LOC_LEN_ERR ? IBV_WC_REM_INV_REQ_ERR : IBV_WC_REM_OP_ERR);
	complete_receive(qp, status, NULL);
	qp_set_state(qp, IBV_QPS_ERR);
	return false;
}

static bool may_access(struct qp *qp, const struct ibv_sge *range, unsigned int access)
{
	if (!(qp->access & access))
		return refuse(qp, IBV_WC_REM_INV_REQ_ERR);
	return memory_allows(qp->pd, range, access) || refuse(qp, IBV_WC_REM_ACCESS_ERR);
}

static bool scatter(struct qp *qp, const void *data, u32 bytes)
{
	struct responder *responder = &qp->responder;
	const struct buffer *buffer = &responder->receive.buffer;

	if (responder->received_bytes + bytes > buffer->bytes)
		return fail_receive(qp, IBV_WC_LOC_LEN_ERR);
	if (!buffer_copy(TO_GUEST, qp->pd, buffer, responder->received_bytes, (void *)data, bytes))
		return fail_receive(qp, IBV_WC_LOC_PROT_ERR);
	responder->received_bytes += bytes;
	return true;
}

static bool serve_send(struct qp *qp, const struct packet *packet)
{
	const struct operation *operation = &packet->operation;
	struct ibv_grh header;

	if (qp->type == IBV_QPT_UD) {
		ethernet_network_header(packet, &header);
		if (!scatter(qp, &header, sizeof(header)))
			return false;
	}
	if (!scatter(qp, packet->payload, packet->bytes))
		return false;
	if (packet->last && operation->opcode == IBV_WR_SEND_WITH_INV &&
	    !memory_invalidate_for_peer(qp->pd, operation->immediate))
		return fail_receive(qp, IBV_WC_LOC_ACCESS_ERR);
	return true;
}

static bool serve_write(struct qp *qp, const struct packet *packet)
{
	struct ibv_sge part = packet->operation.remote;

	if (!may_access(qp, &part, IBV_ACCESS_REMOTE_WRITE))
		return false;
	part.addr += qp->responder.received_bytes;
	part.length = packet->bytes;
	memory_copy(TO_GUEST, qp->pd, &part, IBV_ACCESS_REMOTE_WRITE, (void *)packet->payload);
	qp->responder.received_bytes += packet->bytes;
	return true;
}

static bool serve_read(struct qp *qp, const struct packet *request)
{
	struct ibv_sge part = request->operation.remote;
	u32 left = part.length;
	struct packet response;

	if (!may_access(qp, &part, IBV_ACCESS_REMOTE_READ))
		return false;
	qp_begin_packet(qp, &response, PACKET_RESPONSE, request->psn);
	do {
		part.length = MIN(left, qp->mtu_bytes);
		memory_copy(FROM_GUEST, qp->pd, &part, IBV_ACCESS_REMOTE_READ, response.payload);
		response.bytes = part.length;
		port_send(&response);
		response.psn = psn_add(response.psn, 1);
		part.addr += part.length;
		left -= part.length;
	} while (left);
	return true;
}

static u64 *atomic_result(struct qp *qp, u32 psn)
{
	return &qp->responder.atomic_results[psn % WINDOW_PACKETS];
}

static void send_atomic_result(struct qp *qp, u32 psn)
{
	struct packet response;

	qp_begin_packet(qp, &response, PACKET_RESPONSE, psn);
	response.bytes = sizeof(u64);
	stq_le_p(response.payload, *atomic_result(qp, psn));
	port_send(&response);
}

/* The operand and the result are in the guests' byte order. */
static bool serve_atomic(struct qp *qp, const struct packet *packet)
{
	const struct operation *operation = &packet->operation;
	u8 operand[sizeof(u64)];
	u64 before;

	if (operation->remote.length != sizeof(operand) || operation->remote.addr % sizeof(operand))
		return refuse(qp, IBV_WC_REM_INV_REQ_ERR);
	if (!may_access(qp, &operation->remote, IBV_ACCESS_REMOTE_ATOMIC))
		return false;

	memory_copy(FROM_GUEST, qp->pd, &operation->remote, IBV_ACCESS_REMOTE_ATOMIC, operand);
	before = ldq_le_p(operand);
	if (operation->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD)
		stq_le_p(operand, before + operation->swap_or_add);
	else if (before == operation->compare)
		stq_le_p(operand, operation->swap_or_add);
	memory_copy(TO_GUEST, qp->pd, &operation->remote, IBV_ACCESS_REMOTE_ATOMIC, operand);

	*atomic_result(qp, packet->psn) = before;
	send_atomic_result(qp, packet->psn);
	return true;
}

static bool serve(struct qp *qp, const struct packet *packet)
{
	enum ibv_wr_opcode opcode = packet->operation.opcode;

	if (opcode == IBV_WR_RDMA_READ)
		return serve_read(qp, packet);
	if (is_atomic(opcode))
		return serve_atomic(qp, packet);
	return is_write(opcode) ? serve_write(qp, packet) : serve_send(qp, packet);
}

static void repeat_answer(struct qp *qp, const struct packet *packet)
{
	port.counters.duplicate_request++;
	if (packet->operation.opcode == IBV_WR_RDMA_READ)
		serve_read(qp, packet);
	else if (is_atomic(packet->operation.opcode))
		send_atomic_result(qp, packet->psn);
	else if (packet->wants_ack)
		answer(qp, PACKET_ACK, packet->psn, IBV_WC_SUCCESS);
}

static bool is_in_sequence(struct qp *qp, const struct packet *packet)
{
	struct responder *responder = &qp->responder;
	s32 ahead = psn_since(packet->psn, responder->expected_psn);

	if (qp->type == IBV_QPT_UD)
		return packet->route.qkey == qp->qkey;
	if (qp->type == IBV_QPT_UC) {
		responder->in_message &= !ahead;
		return packet->first || responder->in_message;
	}

	if (ahead < 0) {
		repeat_answer(qp, packet);
	} else if (ahead > 0 && !responder->refused) {
		port.counters.out_of_sequence++;
		responder->refused = true;
		answer(qp, PACKET_NAK_SEQUENCE, responder->expected_psn, IBV_WC_SUCCESS);
	}
	return !ahead;
}

/* A write with immediate data takes its receive only at its end. */
static bool needs_receive(const struct packet *packet)
{
	enum ibv_wr_opcode opcode = packet->operation.opcode;

	return takes_receive(opcode) && (packet->last || !is_write(opcode));
}

static bool has_wrong_length(const struct qp *qp, const struct packet *packet)
{
	if (qp->type == IBV_QPT_UD)
		return false;
	return packet->last ? packet->bytes > qp->mtu_bytes : packet->bytes != qp->mtu_bytes;
}

void responder_receive(struct qp *qp, const struct packet *packet)
{
	const struct operation *operation = &packet->operation;
	struct responder *responder = &qp->responder;
	u32 psns = 1;

	if (!is_in_sequence(qp, packet))
		return;
	if (qp->state == IBV_QPS_RTR && qp->type != IBV_QPT_UD && !responder->established) {
		responder->established = true;
		front_end->raise_event(qp, IBV_EVENT_COMM_EST);
	}
	if (has_wrong_length(qp, packet)) {
		refuse(qp, IBV_WC_REM_INV_REQ_ERR);
		return;
	}
	if (needs_receive(packet) && !take_receive(qp)) {
		port.counters.out_of_buffer++;
		responder->refused = true;
		responder->in_message = false;
		answer(qp, PACKET_NAK_RNR, packet->psn, IBV_WC_SUCCESS);
		return;
	}

	if (packet->first)
		responder->received_bytes = 0;
	if (!serve(qp, packet))
		return;
	if (operation->opcode == IBV_WR_RDMA_READ)
		psns = packets_for(operation->remote.length, qp->mtu_bytes);
	responder->expected_psn = psn_add(packet->psn, psns);
	responder->refused = false;
	responder->in_message = !packet->last;
	responder->messages += packet->last;

	if (packet->wants_ack)
		answer(qp, PACKET_ACK, packet->psn, IBV_WC_SUCCESS);
	if (packet->last && takes_receive(operation->opcode))
		complete_receive(qp, IBV_WC_SUCCESS, packet);
}

/* What is left in an SRQ stays there for its other QPs. */
void responder_flush(struct qp *qp)
{
	while (qp->responder.has_receive || (!qp->has_srq && take_receive(qp)))
		complete_receive(qp, IBV_WC_WR_FLUSH_ERR, NULL);
}
