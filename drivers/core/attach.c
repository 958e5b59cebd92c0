// SPDX-License-Identifier: GPL-2.0
/*
 * The wrappers that stand between ib_core and a driver. ib_device.ops is a
 * writable copy for each device, read afresh at every call, so they can go in
 * and come out under traffic. They report what happens and decide nothing.
 */
#include <linux/delay.h>
#include <rdma/iw_cm.h>
#include <compat.h>

#include "attach.h"
#include "cq.h"
#include "datapath.h"
#include "grace.h"
#include "kernel_dim.h"
#include "qp.h"

#define POLLER_ARM_FLAGS (IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS)

/*
 * The device's records and the module stay for as long as a wrapper does not
 * sleep, which posting to a kernel QP, polling and arming never do. Any other
 * call into the driver goes between these two.
 */
static struct ib_dim_dev *enter(struct ib_device *ibdev)
{
	struct ib_dim_dev *dev = ib_dim_dev_find(ibdev);

	this_cpu_inc(*dev->callers);
	return dev;
}

static void leave(struct ib_dim_dev *dev)
{
	this_cpu_dec(*dev->callers);
}

/* Objects without a record go out of line, which keeps the others' path short. */
static noinline int pass_poll_cq(struct ib_cq *ibcq, int nr_wc, struct ib_wc *wc)
{
	struct ib_dim_dev *dev = enter(ibcq->device);
	int polled = dev->driver.poll_cq(ibcq, nr_wc, wc);

	leave(dev);
	return polled;
}

static int wrap_poll_cq(struct ib_cq *ibcq, int nr_wc, struct ib_wc *wc)
{
	struct ib_dim_cq *cq = ib_dim_cq_find(ibcq);

	if (unlikely(!cq))
		return pass_poll_cq(ibcq, nr_wc, wc);
	return ib_dim_cq_polled(cq, wc, cq->dev->driver.poll_cq(ibcq, nr_wc, wc));
}

static noinline int pass_req_notify_cq(struct ib_cq *ibcq,
				       enum ib_cq_notify_flags flags)
{
	struct ib_dim_dev *dev = enter(ibcq->device);
	int ret;

	if (flags == IB_CQ_NEXT_COMP)
		ib_dim_kernel_dim_check_new(dev, ibcq);
	ret = dev->driver.req_notify_cq(ibcq, flags);
	leave(dev);
	return ret;
}

static __always_inline int arm(struct ib_dim_cq *cq)
{
	int ret = cq->dev->driver.req_notify_cq(cq->ibcq, POLLER_ARM_FLAGS);

	return unlikely(ret < 0) ? ib_dim_cq_arm_failed(cq, ret) : ret;
}

static noinline int arm_unless_held(struct ib_dim_cq *cq)
{
	return ib_dim_cq_round_ended(cq) ? 0 : arm(cq);
}

static int wrap_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct ib_dim_cq *cq = ib_dim_cq_find(ibcq);

	if (unlikely(!cq || flags != POLLER_ARM_FLAGS))
		return pass_req_notify_cq(ibcq, flags);
	return likely(ib_dim_cq_is_quiet(cq)) ? arm(cq) : arm_unless_held(cq);
}

static void wrap_comp_handler(struct ib_cq *ibcq, void *cq_context)
{
	struct ib_dim_cq *cq = ib_dim_cq_find(ibcq);
	ib_comp_handler restored;

	if (unlikely(!cq)) {
		/* ib_core's handler went back before the record went away. */
		smp_rmb();
		restored = READ_ONCE(ibcq->comp_handler);
		restored(ibcq, cq_context);
	} else if (ib_dim_cq_event(cq)) {
		cq->schedule_poller(ibcq, cq_context);
	}
}

static noinline int pass_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
				   const struct ib_send_wr **bad_wr)
{
	struct ib_dim_dev *dev = enter(ibqp->device);
	int err;

	ib_dim_qp_unknown(dev, ibqp);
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

	end = ib_dim_qp_sending(qp, wr);
	err = qp->dev->driver.post_send(ibqp, wr, &refused);
	if (unlikely(err))
		return sends_refused(qp, end, err, refused, bad_wr);
	ib_dim_qp_sent(qp);
	return 0;
}

static noinline int recvs_refused(struct ib_dim_recv_ring *ring, int err,
				  const struct ib_recv_wr *refused,
				  const struct ib_recv_wr **bad_wr)
{
	if (ring)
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

	ib_dim_qp_unknown(dev, ibqp);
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

	ib_dim_recv_ring_post(&qp->rings.recv, wr);
	err = qp->dev->driver.post_recv(ibqp, wr, &refused);
	if (unlikely(err))
		return recvs_refused(&qp->rings.recv, err, refused, bad_wr);
	return 0;
}

static int wrap_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			      const struct ib_recv_wr **bad_wr)
{
	struct ib_dim_srq *srq = ib_dim_srq_find(ibsrq);
	struct ib_dim_dev *dev = enter(ibsrq->device);
	const struct ib_recv_wr *refused = NULL;
	int err;

	if (srq)
		ib_dim_recv_ring_post(&srq->ring, wr);
	err = dev->driver.post_srq_recv(ibsrq, wr, &refused);
	if (unlikely(err))
		recvs_refused(srq ? &srq->ring : NULL, err, refused, bad_wr);
	leave(dev);
	return err;
}

static int wrap_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr,
			  struct ib_udata *udata)
{
	struct ib_dim_dev *dev = enter(ibqp->device);
	int err = dev->driver.create_qp(ibqp, attr, udata);

	if (!err)
		ib_dim_qp_created(dev, ibqp, attr);
	leave(dev);
	return err;
}

static int wrap_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr,
			  int attr_mask, struct ib_udata *udata)
{
	struct ib_dim_dev *dev = enter(ibqp->device);
	int err = dev->driver.modify_qp(ibqp, attr, attr_mask, udata);

	if (!err && (attr_mask & IB_QP_STATE))
		ib_dim_qp_state_changed(ibqp, attr->qp_state);
	leave(dev);
	return err;
}

static int wrap_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct ib_dim_dev *dev = enter(ibqp->device);
	int err;

	ib_dim_qp_destroying(dev, ibqp);
	err = dev->driver.destroy_qp(ibqp, udata);
	leave(dev);
	return err;
}

static int wrap_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *attr,
			   struct ib_udata *udata)
{
	struct ib_dim_dev *dev = enter(ibsrq->device);
	int err = dev->driver.create_srq(ibsrq, attr, udata);

	if (!err && !udata)
		ib_dim_srq_created(dev, ibsrq, attr->attr.max_wr);
	leave(dev);
	return err;
}

static int wrap_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct ib_dim_dev *dev = enter(ibsrq->device);
	int err;

	ib_dim_srq_destroying(dev, ibsrq);
	err = dev->driver.destroy_srq(ibsrq, udata);
	leave(dev);
	return err;
}

static int wrap_modify_cq(struct ib_cq *ibcq, u16 count, u16 usecs)
{
	struct ib_dim_dev *dev = enter(ibcq->device);
	struct ib_dim_cq *cq = ib_dim_cq_find(ibcq);
	int err;

	if (cq)
		err = ib_dim_hardware_foreign_request(cq, count, usecs);
	else
		err = dev->driver.modify_cq(ibcq, count, usecs);
	leave(dev);
	return err;
}

static int wrap_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct ib_dim_dev *dev = enter(ibcq->device);
	int err;

	ib_dim_cq_destroying(dev, ibcq);
	err = dev->driver.destroy_cq(ibcq, udata);
	leave(dev);
	return err;
}

/* ib_free_cq() calls this instead of destroy_cq where a driver has it. */
static void __maybe_unused wrap_post_destroy_cq(struct ib_cq *ibcq)
{
	struct ib_dim_dev *dev = enter(ibcq->device);

	ib_dim_cq_destroying(dev, ibcq);
	compat_post_destroy_cq(&dev->driver, ibcq);
	leave(dev);
}

/* An iWARP QP's attributes do not hold its peer; only its connection does. */
static int wrap_iw_connect(struct iw_cm_id *id, struct iw_cm_conn_param *param)
{
	struct ib_dim_dev *dev = enter(id->device);
	int err;

	ib_dim_qp_connecting(dev, param->qpn, &id->remote_addr);
	err = dev->driver.iw_connect(id, param);
	leave(dev);
	return err;
}

static int wrap_iw_accept(struct iw_cm_id *id, struct iw_cm_conn_param *param)
{
	struct ib_dim_dev *dev = enter(id->device);
	int err;

	ib_dim_qp_connecting(dev, param->qpn, &id->remote_addr);
	err = dev->driver.iw_accept(id, param);
	leave(dev);
	return err;
}

static const struct ib_device_ops destructors = {
	.destroy_qp = wrap_destroy_qp,
	.destroy_srq = wrap_destroy_srq,
	.destroy_cq = wrap_destroy_cq,
	COMPAT_POST_DESTROY_CQ(wrap_post_destroy_cq)
};

static const struct ib_device_ops observers = {
	.poll_cq = wrap_poll_cq,
	.req_notify_cq = wrap_req_notify_cq,
	.modify_cq = wrap_modify_cq,
	.post_send = wrap_post_send,
	.post_recv = wrap_post_recv,
	.post_srq_recv = wrap_post_srq_recv,
	.modify_qp = wrap_modify_qp,
	.iw_connect = wrap_iw_connect,
	.iw_accept = wrap_iw_accept,
};

static const struct ib_device_ops constructors = {
	.create_qp = wrap_create_qp,
	.create_srq = wrap_create_srq,
};

/*
 * Give the device @from's value for each op that @which has. ib_core tests
 * some ops for NULL, so one that the driver lacks stays missing.
 */
static void copy_ops(struct ib_dim_dev *dev, const struct ib_device_ops *which,
		     const struct ib_device_ops *from)
{
	void **slots = (void **)&dev->ibdev->ops;
	int i;

	for (i = 0; i < sizeof(*which) / sizeof(*slots); i++)
		if (((void *const *)which)[i] && slots[i])
			WRITE_ONCE(slots[i], ((void *const *)from)[i]);
}

/* Once nobody new can enter, the sum only falls, so it can be read piecemeal. */
static void wait_for_callers(struct ib_dim_dev *dev)
{
	int cpu, callers;

	ib_dim_wait_for_stragglers();
	for (;;) {
		callers = 0;
		for_each_possible_cpu(cpu)
			callers += READ_ONCE(*per_cpu_ptr(dev->callers, cpu));
		if (!callers)
			break;
		fsleep(USEC_PER_MSEC);
	}
	/* Their last accesses to the records are done once they are seen out. */
	synchronize_rcu();
}

void ib_dim_wrap(struct ib_dim_dev *dev)
{
	/* A caller that finds a wrapper must find the device's record. */
	synchronize_rcu();
	copy_ops(dev, &destructors, &destructors);
	copy_ops(dev, &observers, &observers);
	/* What is created through a wrapper must be used and destroyed so. */
	synchronize_rcu();
	copy_ops(dev, &constructors, &constructors);
}

void ib_dim_unwrap(struct ib_dim_dev *dev)
{
	copy_ops(dev, &constructors, &dev->driver);
	copy_ops(dev, &observers, &dev->driver);
	copy_ops(dev, &destructors, &dev->driver);
	wait_for_callers(dev);
}

void ib_dim_wrap_handler(struct ib_dim_cq *cq)
{
	cq->schedule_poller = cq->ibcq->comp_handler;
	/* Pairs with the driver's call through the pointer. */
	smp_store_release(&cq->ibcq->comp_handler, wrap_comp_handler);
}

void ib_dim_unwrap_handler(struct ib_dim_cq *cq)
{
	WRITE_ONCE(cq->ibcq->comp_handler, cq->schedule_poller);
}
