/* SPDX-License-Identifier: GPL-2.0 */
/* A queue pair, whatever the driver: RC with go-back-N, UC and UD. */
#ifndef TRANSPORT_QP_H
#define TRANSPORT_QP_H

#include "machine/clock.h"
#include "transport/front_end.h"

/* A requester starts no packet this far beyond the last that was acknowledged. */
#define WINDOW_PACKETS 256

struct requester {
	GQueue requests;	/* fetched, and not yet completed */
	GList *sending;		/* the first of them that has more to send */
	u32 unacked_psn;
	u32 send_psn;
	u32 fresh_psn;		/* for the next request to be fetched */
	u8 retries;		/* these two since the last progress */
	u8 rnr_retries;
	bool resending;
	bool awaits_rnr_timer;
	s64 ack_due_ns;
	struct alarm timer;
};

struct responder {
	u32 expected_psn;
	u32 messages;
	bool refused;		/* the expected PSN, so its successors get no answer */
	bool established;
	bool in_message;
	bool has_receive;
	u32 received_bytes;
	u64 atomic_results[WINDOW_PACKETS];	/* by PSN, for duplicates */
	struct recv_request receive;
};

struct qp {
	/* The front end sets these. */
	u32 number;		/* on the wire */
	enum ibv_qp_type type;
	u32 pd;
	bool has_srq;
	unsigned int access;	/* IBV_ACCESS_REMOTE_* */
	u32 mtu_bytes;
	u32 qkey;
	struct route route;
	u8 ack_timeout;		/* these four as verbs encode them */
	u8 retry_count;
	u8 rnr_retry;
	u8 min_rnr_timer;

	enum ibv_qp_state state;
	struct requester requester;
	struct responder responder;
	struct alarm flusher;

	QTAILQ_ENTRY(qp) ready_node;
};

void transport_start(const struct front_end *ops);
void qp_set_state(struct qp *qp, enum ibv_qp_state state);
void qp_start_sending_at(struct qp *qp, u32 psn);
void qp_ring_doorbell(struct qp *qp);
void qp_fail_soon(struct qp *qp);

/* Between the transport's own files. */
bool requester_step(struct qp *qp);
void requester_receive(struct qp *qp, const struct packet *packet);
void requester_flush(struct qp *qp);
void requester_reset(struct qp *qp);
void responder_receive(struct qp *qp, const struct packet *packet);
void responder_flush(struct qp *qp);

/* The payload is left unset, since clearing it would be most of the work. */
static inline void qp_begin_packet(const struct qp *qp, struct packet *packet,
				   enum packet_kind kind, u32 psn)
{
	memset(packet, 0, offsetof(struct packet, payload));
	packet->kind = kind;
	packet->service = qp->type;
	packet->route = qp->route;
	packet->source_qpn = qp->number;
	packet->psn = psn;
}

#endif /* TRANSPORT_QP_H */
