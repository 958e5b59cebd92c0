/* SPDX-License-Identifier: GPL-2.0 */
/* What the transport needs from the code that knows one driver's formats. */
#ifndef TRANSPORT_FRONT_END_H
#define TRANSPORT_FRONT_END_H

#include "transport/memory.h"
#include "transport/packet.h"

struct qp;

struct send_request {
	enum ibv_wc_status status;	/* an error in it, found on fetching or later */
	bool signalled;
	bool fenced;
	bool local;			/* for run_local(), and not for the wire */
	struct operation operation;
	struct route route;		/* on a UD QP */
	u32 cookie;			/* the front end's */

	/* The requester's own. */
	bool begun;
	u32 first_psn;
	u32 nr_packets;

	struct buffer buffer;
};

struct recv_request {
	u32 cookie;
	struct buffer buffer;
};

struct front_end {
	/* These two take the next request from the QP's ring, if there is one. */
	bool (*fetch_send)(struct qp *qp, struct send_request *request);
	bool (*fetch_recv)(struct qp *qp, struct recv_request *request);
	enum ibv_wc_status (*run_local)(struct qp *qp, const struct send_request *request);
	/* For every request, signalled or not. */
	void (*complete_send)(struct qp *qp, const struct send_request *request);
	/* @last is the message's last packet, or NULL after an error. */
	void (*complete_recv)(struct qp *qp, const struct recv_request *request,
			      enum ibv_wc_status status, const struct packet *last, u32 bytes);
	void (*raise_event)(struct qp *qp, enum ibv_event_type event);
	struct qp *(*find_qp)(u32 qpn);
	/* The caller compares the whole key. */
	struct region *(*find_region)(u32 key);
	void (*receive_ethernet)(const void *frame, u32 bytes);
};

extern const struct front_end *front_end;

#endif /* TRANSPORT_FRONT_END_H */
