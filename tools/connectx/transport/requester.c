// SPDX-License-Identifier: GPL-2.0
/* The sending half of a QP: from requests to packets, and from answers to completions. */
#include "transport/qp.h"

#include "machine/meter.h"
#include "transport/port.h"

/* Long messages are acknowledged, and long reads are asked for, in such parts. */
#define PART_PACKETS 64
#define RNR_RETRY_FOR_EVER 7

static u32 end_psn(const struct send_request *request)
{
	return psn_add(request->first_psn, request->nr_packets);
}

/* As the InfiniBand specification encodes it: 10, 20, 30, 40, 60, 80, 120 us and on. */
static s64 rnr_delay_ns(u8 code)
{
	unsigned int step = code ?: 32;

	if (step == 1)
		return 10 * NSEC_PER_USEC;
	return (10LL * NSEC_PER_USEC * (2 + step % 2)) << (step / 2 - 1);
}

static void complete_first(struct qp *qp)
{
	g_autofree struct send_request *request = NULL;
	struct requester *requester = &qp->requester;

	if (requester->sending == requester->requests.head)
		requester->sending = requester->sending->next;
	request = g_queue_pop_head(&requester->requests);
	front_end->complete_send(qp, request);
}

/* Requests complete in order, so one that has failed waits for those before it. */
static void retire(struct qp *qp)
{
	struct requester *requester = &qp->requester;
	struct send_request *request;

	while ((request = g_queue_peek_head(&requester->requests))) {
		if (request->status) {
			complete_first(qp);
			qp_set_state(qp, qp->type == IBV_QPT_RC ? IBV_QPS_ERR : IBV_QPS_SQE);
			return;
		}
		if (!request->begun || psn_since(requester->unacked_psn, end_psn(request)) < 0)
			return;
		complete_first(qp);
	}
}

static void fail_first(struct qp *qp, enum ibv_wc_status status)
{
	struct send_request *request = g_queue_peek_head(&qp->requester.requests);

	request->status = status;
	retire(qp);
}

static void go_back(struct requester *requester)
{
	requester->sending = requester->requests.head;
	requester->send_psn = requester->unacked_psn;
}

static void retry(struct qp *qp)
{
	struct requester *requester = &qp->requester;

	if (requester->retries++ == qp->retry_count) {
		fail_first(qp, IBV_WC_RETRY_EXC_ERR);
		return;
	}
	requester->resending = true;
	go_back(requester);
}

static bool awaits_ack(const struct requester *requester)
{
	return requester->unacked_psn != requester->send_psn;
}

static void timer_rang(struct alarm *alarm)
{
	struct qp *qp = container_of(alarm, struct qp, requester.timer);
	struct requester *requester = &qp->requester;

	if (qp->state != IBV_QPS_RTS)
		return;
	if (requester->awaits_rnr_timer) {
		requester->awaits_rnr_timer = false;
	} else if (awaits_ack(requester) && clock_now_ns() < requester->ack_due_ns) {
		alarm_set(alarm, requester->ack_due_ns);
	} else if (awaits_ack(requester)) {
		port.counters.local_ack_timeout_err++;
		retry(qp);
	}
	qp_ring_doorbell(qp);
}

/* The alarm is not moved for each packet; it looks at the deadline when it rings. */
static void restart_ack_timer(struct qp *qp)
{
	struct requester *requester = &qp->requester;

	if (!qp->ack_timeout)
		return;
	requester->ack_due_ns = clock_now_ns() + (4096LL << qp->ack_timeout);
	if (!alarm_is_set(&requester->timer))
		alarm_set(&requester->timer, requester->ack_due_ns);
}

static bool fetch(struct qp *qp)
{
	struct send_request *request = g_new(struct send_request, 1);
	struct requester *requester = &qp->requester;

	memset(request, 0, offsetof(struct send_request, buffer.segments));
	if (!front_end->fetch_send(qp, request)) {
		g_free(request);
		return false;
	}
	g_queue_push_tail(&requester->requests, request);
	requester->sending = requester->sending ?: requester->requests.tail;
	return true;
}

static enum ibv_wc_status check(const struct qp *qp, const struct send_request *request)
{
	enum ibv_wr_opcode opcode = request->operation.opcode;

	if (qp->type != IBV_QPT_RC && (has_response(opcode) || opcode == IBV_WR_SEND_WITH_INV))
		return IBV_WC_LOC_QP_OP_ERR;
	if (qp->type == IBV_QPT_UD && is_write(opcode))
		return IBV_WC_LOC_QP_OP_ERR;
	if (request->buffer.bytes > (qp->type == IBV_QPT_UD ? qp->mtu_bytes : BIT(31)))
		return IBV_WC_LOC_LEN_ERR;
	return IBV_WC_SUCCESS;
}

static void begin(struct qp *qp, struct send_request *request)
{
	struct requester *requester = &qp->requester;

	request->begun = true;
	request->first_psn = requester->fresh_psn;
	if (request->status)
		return;
	request->status = request->local ? front_end->run_local(qp, request) : check(qp, request);
	if (request->local || request->status)
		return;

	request->operation.remote.length = request->buffer.bytes;
	request->nr_packets = packets_for(request->buffer.bytes, qp->mtu_bytes);
	requester->fresh_psn = end_psn(request);
	if (qp->type == IBV_QPT_RC && takes_receive(request->operation.opcode))
		meter_count_message();
}

/* Return: how many PSNs the packet takes, or 0 if its data cannot be read. */
static u32 fill_packet(struct qp *qp, const struct send_request *request, struct packet *packet)
{
	u32 index = psn_since(packet->psn, request->first_psn);
	u64 offset = (u64)index * qp->mtu_bytes;
	u64 bytes_left = request->buffer.bytes - offset;
	u32 left_in_part = MIN(PART_PACKETS - index % PART_PACKETS, request->nr_packets - index);

	if (qp->type == IBV_QPT_UD)
		packet->route = request->route;
	packet->operation = request->operation;
	if (has_response(request->operation.opcode)) {
		packet->first = true;
		packet->last = true;
		packet->operation.remote.addr += offset;
		packet->operation.remote.length = MIN(bytes_left, left_in_part * qp->mtu_bytes);
		return left_in_part;
	}

	packet->first = !index;
	packet->last = index == request->nr_packets - 1;
	packet->wants_ack = left_in_part == 1;
	packet->bytes = MIN(bytes_left, qp->mtu_bytes);
	return buffer_copy(FROM_GUEST, qp->pd, &request->buffer, offset, packet->payload,
			   packet->bytes);
}

static void send_packet(struct qp *qp, struct send_request *request)
{
	struct requester *requester = &qp->requester;
	struct packet packet;
	u32 psns;

	qp_begin_packet(qp, &packet, PACKET_REQUEST, requester->send_psn);
	psns = fill_packet(qp, request, &packet);
	if (!psns) {
		request->status = IBV_WC_LOC_PROT_ERR;
		return;
	}

	if (qp->type == IBV_QPT_RC && !awaits_ack(requester))
		restart_ack_timer(qp);
	requester->send_psn = psn_add(requester->send_psn, psns);
	if (qp->type != IBV_QPT_RC)
		requester->unacked_psn = requester->send_psn;
	port_send(&packet);
}

/* Send at most one packet. Return: false if there is nothing more to do for now. */
bool requester_step(struct qp *qp)
{
	struct requester *requester = &qp->requester;
	struct send_request *request;

	if (requester->awaits_rnr_timer ||
	    psn_since(requester->send_psn, requester->unacked_psn) >= WINDOW_PACKETS)
		return false;
	if (!requester->sending && !fetch(qp))
		return false;

	request = requester->sending->data;
	if (!request->begun) {
		if (request->fenced && requester->sending->prev)
			return false;
		begin(qp, request);
	}
	if (!request->status && psn_since(requester->send_psn, end_psn(request)) < 0)
		send_packet(qp, request);
	if (request->status) {
		retire(qp);
		return false;
	}

	if (psn_since(requester->send_psn, end_psn(request)) >= 0)
		requester->sending = requester->sending->next;
	retire(qp);
	return true;
}

static void advance(struct qp *qp, u32 psn)
{
	struct requester *requester = &qp->requester;

	requester->unacked_psn = psn;
	requester->retries = 0;
	requester->rnr_retries = 0;
	requester->resending = false;
	if (psn_since(psn, requester->send_psn) > 0)
		go_back(requester);
	restart_ack_timer(qp);
	retire(qp);
}

/* Return: false if it stopped short of @psn, at a request whose response was lost. */
static bool acknowledge_before(struct qp *qp, u32 psn)
{
	struct requester *requester = &qp->requester;
	struct send_request *request;

	while (qp->state == IBV_QPS_RTS && psn != requester->unacked_psn) {
		request = g_queue_peek_head(&requester->requests);
		if (has_response(request->operation.opcode))
			return false;
		advance(qp, psn_since(psn, end_psn(request)) < 0 ? psn : end_psn(request));
	}
	return true;
}

static void take_response(struct qp *qp, const struct packet *packet)
{
	struct send_request *request = g_queue_peek_head(&qp->requester.requests);
	u64 offset = (u64)psn_since(packet->psn, request->first_psn) * qp->mtu_bytes;

	if (!has_response(request->operation.opcode) ||
	    packet->bytes != MIN(request->buffer.bytes - offset, qp->mtu_bytes))
		fail_first(qp, IBV_WC_BAD_RESP_ERR);
	else if (!buffer_copy(TO_GUEST, qp->pd, &request->buffer, offset,
			      (void *)packet->payload, packet->bytes))
		fail_first(qp, IBV_WC_LOC_PROT_ERR);
	else
		advance(qp, psn_add(packet->psn, 1));
}

static void await_receiver(struct qp *qp, const struct packet *packet)
{
	struct requester *requester = &qp->requester;

	port.counters.rnr_nak_retry_err++;
	if (qp->rnr_retry != RNR_RETRY_FOR_EVER && requester->rnr_retries++ == qp->rnr_retry) {
		fail_first(qp, IBV_WC_RNR_RETRY_EXC_ERR);
		return;
	}
	go_back(requester);
	requester->retries = 0;
	requester->awaits_rnr_timer = true;
	alarm_set(&requester->timer, clock_now_ns() + rnr_delay_ns(packet->rnr_timer));
}

void requester_receive(struct qp *qp, const struct packet *packet)
{
	struct requester *requester = &qp->requester;

	if (psn_since(packet->psn, requester->unacked_psn) < 0 ||
	    psn_since(packet->psn, requester->fresh_psn) >= 0)
		return;
	if (!acknowledge_before(qp, psn_add(packet->psn, packet->kind == PACKET_ACK))) {
		if (!requester->resending) {
			port.counters.implied_nak_seq_err++;
			retry(qp);
		}
		return;
	}
	if (qp->state != IBV_QPS_RTS)
		return;

	switch (packet->kind) {
	case PACKET_RESPONSE:
		take_response(qp, packet);
		break;
	case PACKET_NAK_SEQUENCE:
		port.counters.packet_seq_err++;
		retry(qp);
		break;
	case PACKET_NAK_RNR:
		await_receiver(qp, packet);
		break;
	case PACKET_NAK_FATAL:
		fail_first(qp, packet->status);
		break;
	default:
		break;
	}
}

void qp_start_sending_at(struct qp *qp, u32 psn)
{
	struct requester *requester = &qp->requester;

	requester->timer.ring = timer_rang;
	requester->unacked_psn = psn;
	requester->send_psn = psn;
	requester->fresh_psn = psn;
}

void requester_flush(struct qp *qp)
{
	struct requester *requester = &qp->requester;
	struct send_request *request;

	while (requester->requests.head || fetch(qp)) {
		request = g_queue_peek_head(&requester->requests);
		request->status = IBV_WC_WR_FLUSH_ERR;
		complete_first(qp);
	}
	requester->fresh_psn = requester->send_psn;
}

void requester_reset(struct qp *qp)
{
	alarm_cancel(&qp->requester.timer);
	g_list_free_full(qp->requester.requests.head, g_free);
	memset(&qp->requester, 0, sizeof(qp->requester));
}
