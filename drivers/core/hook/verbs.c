// SPDX-License-Identifier: GPL-2.0
/* The wrappers of the verbs that make, change and destroy objects. They may sleep. */
#include <rdma/iw_cm.h>
#include <compat.h>

#include "moderate/hardware.h"
#include "state.h"
#include "track.h"
#include "verbs.h"

static int wrap_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr,
			  struct ib_udata *udata)
{
	struct ib_dim_dev *dev = enter(ibqp->device);
	int err = dev->driver.create_qp(ibqp, attr, udata);

	if (!err)
		ib_dim_track_new_qp(dev, ibqp, attr);
	leave(dev);
	return err;
}

static int wrap_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr,
			  int attr_mask, struct ib_udata *udata)
{
	struct ib_dim_dev *dev = enter(ibqp->device);
	int err = dev->driver.modify_qp(ibqp, attr, attr_mask, udata);

	if (!err && (attr_mask & IB_QP_AV))
		ib_dim_track_path(dev, ibqp, &attr->ah_attr);
	if (!err && (attr_mask & IB_QP_STATE))
		ib_dim_track_qp_state(ibqp, attr->qp_state);
	leave(dev);
	return err;
}

static int wrap_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct ib_dim_dev *dev = enter(ibqp->device);
	int err;

	ib_dim_untrack_qp(dev, ibqp);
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
		ib_dim_track_new_srq(dev, ibsrq, attr->attr.max_wr);
	leave(dev);
	return err;
}

static int wrap_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct ib_dim_dev *dev = enter(ibsrq->device);
	int err;

	ib_dim_untrack_srq(dev, ibsrq);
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
		err = ib_dim_hardware_foreign_request(to_mcq(cq), count, usecs);
	else
		err = dev->driver.modify_cq(ibcq, count, usecs);
	leave(dev);
	return err;
}

static int wrap_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct ib_dim_dev *dev = enter(ibcq->device);
	int err;

	ib_dim_untrack_cq(dev, ibcq);
	err = dev->driver.destroy_cq(ibcq, udata);
	leave(dev);
	return err;
}

/* ib_free_cq() calls this instead of destroy_cq where a driver has it. */
static compat_post_destroy_result __maybe_unused wrap_post_destroy_cq(struct ib_cq *ibcq)
{
	struct ib_dim_dev *dev = enter(ibcq->device);

	ib_dim_untrack_cq(dev, ibcq);
	compat_post_destroy_cq(&dev->driver, ibcq);
	leave(dev);
	return COMPAT_POST_DESTROY_SUCCESS;
}

/* An iWARP QP's attributes do not hold its peer; only its connection does. */
static int wrap_iw_connect(struct iw_cm_id *id, struct iw_cm_conn_param *param)
{
	struct ib_dim_dev *dev = enter(id->device);
	int err;

	ib_dim_track_connection(dev, param->qpn, &id->remote_addr);
	err = dev->driver.iw_connect(id, param);
	leave(dev);
	return err;
}

static int wrap_iw_accept(struct iw_cm_id *id, struct iw_cm_conn_param *param)
{
	struct ib_dim_dev *dev = enter(id->device);
	int err;

	ib_dim_track_connection(dev, param->qpn, &id->remote_addr);
	err = dev->driver.iw_accept(id, param);
	leave(dev);
	return err;
}

const struct ib_device_ops ib_dim_destructor_wrappers = {
	.destroy_qp = wrap_destroy_qp,
	.destroy_srq = wrap_destroy_srq,
	.destroy_cq = wrap_destroy_cq,
	COMPAT_POST_DESTROY_CQ(wrap_post_destroy_cq)
};

const struct ib_device_ops ib_dim_observer_wrappers = {
	.modify_cq = wrap_modify_cq,
	.modify_qp = wrap_modify_qp,
	.iw_connect = wrap_iw_connect,
	.iw_accept = wrap_iw_accept,
};

const struct ib_device_ops ib_dim_constructor_wrappers = {
	.create_qp = wrap_create_qp,
	.create_srq = wrap_create_srq,
};
