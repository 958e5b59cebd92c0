// SPDX-License-Identifier: GPL-2.0
/* A QP's states, and its turns at the port. */
#include "transport/qp.h"

#include "transport/port.h"

/* Posting a receive rings no doorbell, so a QP in error is looked at this often. */
#define FLUSH_PERIOD_NS (200 * NSEC_PER_USEC)
/* QPs take turns a packet at a time, once the port has less than this left to send. */
#define BACKLOG_NS 1000

static QTAILQ_HEAD(, qp) ready = QTAILQ_HEAD_INITIALIZER(ready);

static void make_ready(struct qp *qp)
{
	if (!QTAILQ_IN_USE(qp, ready_node))
		QTAILQ_INSERT_TAIL(&ready, qp, ready_node);
}

static void transmit(struct alarm *alarm)
{
	s64 now_ns = clock_now_ns();
	struct qp *qp;

	while (!QTAILQ_EMPTY(&ready)) {
		if (port_free_at_ns() > now_ns + BACKLOG_NS) {
			alarm_set(alarm, port_free_at_ns() - BACKLOG_NS);
			return;
		}
		qp = QTAILQ_FIRST(&ready);
		QTAILQ_REMOVE(&ready, qp, ready_node);
		if (qp->state == IBV_QPS_RTS && requester_step(qp))
			make_ready(qp);
	}
}

static struct alarm transmitter = { .ring = transmit };

static void flush(struct qp *qp)
{
	requester_flush(qp);
	if (qp->state == IBV_QPS_ERR)
		responder_flush(qp);
}

/* Also for whatever else may let the QP send again. */
void qp_ring_doorbell(struct qp *qp)
{
	if (qp->state == IBV_QPS_ERR || qp->state == IBV_QPS_SQE) {
		flush(qp);
		return;
	}
	make_ready(qp);
	transmit(&transmitter);
}

static void look_at_failed_qp(struct alarm *alarm)
{
	struct qp *qp = container_of(alarm, struct qp, flusher);

	if (qp->state != IBV_QPS_ERR) {
		front_end->raise_event(qp, IBV_EVENT_QP_FATAL);
		qp_set_state(qp, IBV_QPS_ERR);
	}
	flush(qp);
	alarm_set(alarm, clock_now_ns() + FLUSH_PERIOD_NS);
}

static void watch_failed_qp(struct qp *qp, s64 delay_ns)
{
	qp->flusher.ring = look_at_failed_qp;
	if (!alarm_is_set(&qp->flusher))
		alarm_set(&qp->flusher, clock_now_ns() + delay_ns);
}

/* For a front end that cannot write a completion, and so is inside the transport. */
void qp_fail_soon(struct qp *qp)
{
	watch_failed_qp(qp, 0);
}

/* A QP must be reset before it is freed. */
void qp_set_state(struct qp *qp, enum ibv_qp_state state)
{
	enum ibv_qp_state before = qp->state;

	qp->state = state;
	switch (state) {
	case IBV_QPS_RESET:
		if (QTAILQ_IN_USE(qp, ready_node))
			QTAILQ_REMOVE(&ready, qp, ready_node);
		alarm_cancel(&qp->flusher);
		requester_reset(qp);
		memset(&qp->responder, 0, sizeof(qp->responder));
		break;
	case IBV_QPS_ERR:
		watch_failed_qp(qp, FLUSH_PERIOD_NS);
		flush(qp);
		if (qp->has_srq && before != IBV_QPS_ERR)
			front_end->raise_event(qp, IBV_EVENT_QP_LAST_WQE_REACHED);
		break;
	case IBV_QPS_SQE:
		flush(qp);
		break;
	default:
		break;
	}
}

static void receive(const struct packet *packet)
{
	struct qp *qp = front_end->find_qp(packet->route.qpn);

	if (!qp || qp->type != packet->service ||
	    qp->state < IBV_QPS_RTR || qp->state == IBV_QPS_ERR)
		return;
	if (packet->kind == PACKET_REQUEST) {
		responder_receive(qp, packet);
	} else if (qp->state == IBV_QPS_RTS) {
		requester_receive(qp, packet);
		qp_ring_doorbell(qp);
	}
}

void transport_start(const struct front_end *ops)
{
	front_end = ops;
	port_open(receive);
}
