// SPDX-License-Identifier: GPL-2.0
/*
 * The wrappers of the verbs that run for every I/O. They tell the layers below
 * what happens, and decide nothing. Their cost is counted in instructions.
 */
#include "datapath.h"
#include "health/recorder.h"
#include "health/watchdog.h"
#include "marking.h"
#include "moderate/datapath.h"
#include "moderate/round.h"
#include "object/grace.h"
#include "state.h"
#include "switch.h"
#include "track.h"

#define POLLER_ARM_FLAGS (IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS)
#define LISTENING_ARM_FLAGS (IB_CQ_SOLICITED | IB_CQ_REPORT_MISSED_EVENTS)

/* Objects without a record go out of line, which keeps the others' path short. */
static noinline int pass_poll_cq(struct ib_cq *ibcq, int nr_wc, struct ib_wc *wc)
{
	struct ib_dim_dev *dev = enter(ibcq->device);
	int polled = dev->driver.poll_cq(ibcq, nr_wc, wc);

	leave(dev);
	return polled;
}

static noinline void count_failure(struct ib_dim_qp *qp, const struct ib_wc *wc)
{
	if (ib_dim_recorder_catch_failure(qp, wc))
		ib_dim_watchdog_run_soon(qp->dev);
	ib_dim_recv_ring_lose_count(qp->recv_ring);
	ib_dim_rings_count_error(&qp->rings);
}

static __always_inline void count_completion(struct ib_dim_cq *cq, const struct ib_wc *wc)
{
	/* wc->qp may point at a QP that is gone, so it serves only as a key. */
	struct ib_dim_qp *qp = ib_dim_qp_find(wc->qp);

	if (unlikely(!qp))
		return;
	ib_dim_rings_stamp(&qp->rings);
	if (unlikely(wc->status != IB_WC_SUCCESS)) {
		count_failure(qp, wc);
	} else if (wc->opcode & IB_WC_RECV) {
		ib_dim_recv_ring_reap(qp->recv_ring);
		ib_dim_moderate_received(to_mcq(cq), to_mqp(qp));
	} else {
		ib_dim_rings_reap_send(&qp->rings);
	}
}

/*
 * A request that ended the listening comes after the sends that were listened
 * past, and nobody waits for those. Verbs keep order only within a ring.
 */
static noinline void put_request_first(struct ib_wc *first, const struct ib_wc *end)
{
	struct ib_wc *wc = first, request;

	while (wc != end && wc->status == IB_WC_SUCCESS && wc->opcode == IB_WC_SEND)
		wc++;
	if (wc == first || wc == end || wc->status != IB_WC_SUCCESS || wc->opcode != IB_WC_RECV)
		return;
	for (request = *wc; wc != first; wc--)
		*wc = wc[-1];
	*first = request;
}

static __always_inline int poll_and_count(struct ib_dim_cq *cq, struct ib_cq *ibcq,
					  int nr_wc, struct ib_wc *wc)
{
	int polled = cq->dev->driver.poll_cq(ibcq, nr_wc, wc);
	const struct ib_wc *end = wc + polled;

	if (!ib_dim_moderate_polled(to_mcq(cq), polled))
		return polled;
	do
		count_completion(cq, wc);
	while (++wc != end);

	if (polled > 1 && ib_dim_moderate_was_listening(to_mcq(cq))) {
		if (polled == nr_wc)
			ib_dim_listen_long_poll(to_mcq(cq));
		else if (!ib_dim_moderate_asks(to_mcq(cq)))
			put_request_first(wc - polled, end);
	}
	return polled;
}

static int wrap_poll_cq(struct ib_cq *ibcq, int nr_wc, struct ib_wc *wc)
{
	struct ib_dim_cq *cq = ib_dim_cq_find(ibcq);
	int polled;

	if (unlikely(!cq))
		return pass_poll_cq(ibcq, nr_wc, wc);

	ib_dim_atomic_begin();
	polled = poll_and_count(cq, ibcq, nr_wc, wc);
	ib_dim_atomic_end();
	return polled;
}

/* ib_alloc_cq() arms a new CQ once, before anyone else can know of it. It may sleep. */
static bool is_being_allocated(const struct ib_cq *ibcq)
{
	return ibcq->wc && !ibcq->res.valid && !atomic_read(&ibcq->usecnt);
}

static noinline int pass_req_notify_cq(struct ib_cq *ibcq,
				       enum ib_cq_notify_flags flags)
{
	struct ib_dim_dev *dev = enter(ibcq->device);
	int ret;

	if (flags == IB_CQ_NEXT_COMP && is_being_allocated(ibcq)) {
		ib_dim_switch_check_new_cq(dev, ibcq);
		ib_dim_track_new_cq(dev, ibcq);
	}
	ret = dev->driver.req_notify_cq(ibcq, flags);
	leave(dev);
	return ret;
}

static __always_inline int arm(struct ib_dim_cq *cq, enum ib_cq_notify_flags flags)
{
	int ret = cq->dev->driver.req_notify_cq(cq->ibcq, flags);

	return unlikely(ret < 0) ? ib_dim_round_arm_failed(to_mcq(cq), ret) : ret;
}

static __always_inline int arm_as_decided(struct ib_dim_cq *cq)
{
	switch (ib_dim_round_ended(to_mcq(cq))) {
	case IB_DIM_ARM_FOR_ANY:
		return arm(cq, POLLER_ARM_FLAGS);
	case IB_DIM_ARM_FOR_MARKED:
		return arm(cq, LISTENING_ARM_FLAGS) ?: ib_dim_round_lost_backstop(to_mcq(cq));
	default:
		return 0;
	}
}

static int wrap_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct ib_dim_cq *cq = ib_dim_cq_find(ibcq);
	int ret;

	if (unlikely(!cq || flags != POLLER_ARM_FLAGS))
		return pass_req_notify_cq(ibcq, flags);

	ib_dim_atomic_begin();
	ret = arm_as_decided(cq);
	ib_dim_atomic_end();
	return ret;
}

static noinline int pass_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
				   const struct ib_send_wr **bad_wr)
{
	struct ib_dim_dev *dev = enter(ibqp->device);
	int err;

	ib_dim_track_unknown_qp(dev, ibqp);
	err = dev->driver.post_send(ibqp, wr, bad_wr);
	leave(dev);
	return err;
}

/* RDS counts on @bad_wr's being left alone unless the driver sets it. */
static noinline int sends_refused(struct ib_dim_qp *qp, u32 end, int err,
				  const struct ib_send_wr *refused,
				  const struct ib_send_wr **bad_wr)
{
	ib_dim_rings_unpost_sends(&qp->rings, end, refused);
	if (refused)
		*bad_wr = refused;
	return err;
}

/* Return: whether to mark the chain's messages. @end is the send ring's index after it. */
static __always_inline bool count_chain(struct ib_dim_qp *qp, const struct ib_send_wr *wr, u32 *end)
{
	bool mark = false;

	do {
		*end = ib_dim_send_ring_post(&qp->rings.send, wr);
		mark |= ib_dim_moderate_sending(to_mqp(qp), wr);
		wr = wr->next;
	} while (wr);
	return mark;
}

/*
 * A request may complete, and be freed, before the driver returns. So a chain
 * is counted first, and what the driver refused is taken back.
 */
static int wrap_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
			  const struct ib_send_wr **bad_wr)
{
	struct ib_dim_qp *qp = ib_dim_qp_find(ibqp);
	const struct ib_send_wr *refused = NULL;
	u32 end;
	int err;

	if (unlikely(!qp || !wr))
		return pass_post_send(ibqp, wr, bad_wr);

	ib_dim_atomic_begin();
	if (count_chain(qp, wr, &end) && ibqp->qp_type == IB_QPT_RC)
		err = post_marked(qp, wr, &refused);
	else
		err = qp->dev->driver.post_send(ibqp, wr, &refused);
	if (unlikely(err))
		err = sends_refused(qp, end, err, refused, bad_wr);
	else
		ib_dim_moderate_sent(to_mqp(qp));
	ib_dim_atomic_end();
	return err;
}

static noinline int recvs_refused(struct ib_dim_recv_ring *ring, int err,
				  const struct ib_recv_wr *refused,
				  const struct ib_recv_wr **bad_wr)
{
	ib_dim_recv_ring_unpost(ring, refused);
	if (refused)
		*bad_wr = refused;
	return err;
}

static noinline int pass_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
				   const struct ib_recv_wr **bad_wr)
{
	struct ib_dim_dev *dev = enter(ibqp->device);
	int err;

	ib_dim_track_unknown_qp(dev, ibqp);
	err = dev->driver.post_recv(ibqp, wr, bad_wr);
	leave(dev);
	return err;
}

static int wrap_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			  const struct ib_recv_wr **bad_wr)
{
	struct ib_dim_qp *qp = ib_dim_qp_find(ibqp);
	const struct ib_recv_wr *refused = NULL;
	int err;

	if (unlikely(!qp))
		return pass_post_recv(ibqp, wr, bad_wr);

	ib_dim_atomic_begin();
	ib_dim_recv_ring_post(&qp->rings.polled.recv, wr);
	err = qp->dev->driver.post_recv(ibqp, wr, &refused);
	if (unlikely(err))
		err = recvs_refused(&qp->rings.polled.recv, err, refused, bad_wr);
	ib_dim_atomic_end();
	return err;
}

static noinline int pass_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
				       const struct ib_recv_wr **bad_wr)
{
	struct ib_dim_dev *dev = enter(ibsrq->device);
	int err = dev->driver.post_srq_recv(ibsrq, wr, bad_wr);

	leave(dev);
	return err;
}

static int wrap_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			      const struct ib_recv_wr **bad_wr)
{
	struct ib_dim_srq *srq = ib_dim_srq_find(ibsrq);
	const struct ib_recv_wr *refused = NULL;
	int err;

	if (unlikely(!srq))
		return pass_post_srq_recv(ibsrq, wr, bad_wr);

	ib_dim_atomic_begin();
	ib_dim_recv_ring_post(&srq->ring, wr);
	err = srq->dev->driver.post_srq_recv(ibsrq, wr, &refused);
	if (unlikely(err))
		err = recvs_refused(&srq->ring, err, refused, bad_wr);
	ib_dim_atomic_end();
	return err;
}

const struct ib_device_ops ib_dim_datapath_wrappers = {
	.poll_cq = wrap_poll_cq,
	.req_notify_cq = wrap_req_notify_cq,
	.post_send = wrap_post_send,
	.post_recv = wrap_post_recv,
	.post_srq_recv = wrap_post_srq_recv,
};
