// SPDX-License-Identifier: GPL-2.0
/*
 * iWARP connection management, with no TCP under it: a connect finds a
 * listener on the same device. All of it runs under dev->mutex.
 *
 * The iWARP CM blocks the owner of a connecting id until it is given a reply,
 * and keeps a QP referenced until it is told of the close. So each request
 * ends in exactly one reply, and each connection in one close for each side.
 */
#include <net/ipv6.h>
#include <rdma/ib_addr.h>

#include "hcasim.h"

#define REQUEST_TIMEOUT (10 * HZ)

struct hcasim_iw_listener {
	struct list_head entry;
	struct iw_cm_id *cm_id;
};

/*
 * A connect that has not been answered. The passive side knows it by @id and
 * not by address, since it may be withdrawn before the answer comes.
 */
struct hcasim_iw_request {
	struct list_head entry;
	unsigned long id;
	unsigned long expires_at;
	struct hcasim_qp *qp;
	struct hcasim_iw_listener *listener;
};

static void attach(struct hcasim_qp *qp, struct iw_cm_id *cm_id)
{
	cm_id->add_ref(cm_id);
	qp->cm_id = cm_id;
}

static void detach(struct hcasim_qp *qp)
{
	qp->cm_id->rem_ref(qp->cm_id);
	qp->cm_id = NULL;
}

/* This can fail only if it has private data to copy. */
static int notify(struct iw_cm_id *cm_id, enum iw_cm_event_type type,
		  int status, const void *data, u8 len)
{
	struct iw_cm_event event = {
		.event = type,
		.status = status,
		.local_addr = cm_id->m_local_addr,
		.remote_addr = cm_id->m_remote_addr,
		.private_data = (void *)data,
		.private_data_len = len,
		.ord = HCASIM_MAX_READS,
		.ird = HCASIM_MAX_READS,
	};

	return cm_id->event_handler(cm_id, &event);
}

static void free_request(struct hcasim_iw_request *request)
{
	request->qp->iw_request = NULL;
	list_del(&request->entry);
	kfree(request);
}

static void refuse(struct hcasim_iw_request *request, int status,
		   const void *data, u8 len)
{
	struct hcasim_qp *qp = request->qp;

	if (notify(qp->cm_id, IW_CM_EVENT_CONNECT_REPLY, status, data, len))
		notify(qp->cm_id, IW_CM_EVENT_CONNECT_REPLY, status, NULL, 0);
	detach(qp);
	free_request(request);
}

/* Tell the CM that the QP's connection, or its attempt at one, is over. */
void hcasim_iw_hang_up(struct hcasim_qp *qp)
{
	lockdep_assert_held(&to_hcasim(qp->ibqp.device)->mutex);
	if (qp->iw_request) {
		refuse(qp->iw_request, -ECONNRESET, NULL, 0);
	} else if (qp->cm_id) {
		notify(qp->cm_id, IW_CM_EVENT_CLOSE, 0, NULL, 0);
		detach(qp);
	}
}

/* The CM drops a request, and tells nobody, if it is short of memory. */
static void timeout_work(struct work_struct *work)
{
	struct hcasim_dev *dev =
		container_of(work, struct hcasim_dev, iw_timeout_work.work);
	struct hcasim_iw_request *request, *next;

	mutex_lock(&dev->mutex);
	list_for_each_entry_safe(request, next, &dev->iw_requests, entry) {
		if (time_after_eq(jiffies, request->expires_at))
			refuse(request, -ETIMEDOUT, NULL, 0);
	}
	if (!list_empty(&dev->iw_requests))
		queue_delayed_work(hcasim_workqueue, &dev->iw_timeout_work, HZ);
	mutex_unlock(&dev->mutex);
}

static bool listens_on(struct iw_cm_id *cm_id, struct sockaddr_storage *addr)
{
	struct sockaddr_in6 *own6 = (void *)&cm_id->m_local_addr;
	struct sockaddr_in *own4 = (void *)&cm_id->m_local_addr;
	struct sockaddr_in6 *want6 = (void *)addr;
	struct sockaddr_in *want4 = (void *)addr;

	/* The port is at the same offset in both families. */
	if (own4->sin_port != want4->sin_port)
		return false;
	if (own4->sin_family == AF_INET)
		return addr->ss_family == AF_INET &&
		       (!own4->sin_addr.s_addr ||
			own4->sin_addr.s_addr == want4->sin_addr.s_addr);
	if (ipv6_addr_any(&own6->sin6_addr))
		return addr->ss_family == AF_INET6 || !cm_id->afonly;
	return addr->ss_family == AF_INET6 &&
	       ipv6_addr_equal(&own6->sin6_addr, &want6->sin6_addr);
}

static struct hcasim_iw_listener *find_listener(struct hcasim_dev *dev,
						struct sockaddr_storage *addr)
{
	struct hcasim_iw_listener *listener;

	list_for_each_entry(listener, &dev->iw_listeners, entry) {
		if (listens_on(listener->cm_id, addr))
			return listener;
	}
	return NULL;
}

static struct hcasim_iw_request *find_request(struct iw_cm_id *passive)
{
	struct hcasim_iw_request *request;

	list_for_each_entry(request, &to_hcasim(passive->device)->iw_requests,
			    entry) {
		if (request->id == (unsigned long)passive->provider_data)
			return request;
	}
	return NULL;
}

/* The QP that @param names, if it and @param are fit to connect with. */
static struct hcasim_qp *find_idle_qp(struct hcasim_dev *dev,
				      struct iw_cm_conn_param *param)
{
	struct hcasim_qp *qp = xa_load(&dev->qps, param->qpn);

	if (!qp || qp->ibqp.qp_type != IB_QPT_RC || qp->cm_id || qp->peer ||
	    qp->closed || param->private_data_len > U8_MAX)
		return NULL;
	return qp;
}

static int offer(struct hcasim_iw_request *request,
		 struct iw_cm_conn_param *param)
{
	struct iw_cm_id *listening = request->listener->cm_id;
	struct iw_cm_event event = {
		.event = IW_CM_EVENT_CONNECT_REQUEST,
		.local_addr = request->qp->cm_id->m_remote_addr,
		.remote_addr = request->qp->cm_id->m_local_addr,
		.provider_data = (void *)request->id,
		.private_data = (void *)param->private_data,
		.private_data_len = param->private_data_len,
		/* As the active side has them: rdma_cm turns them round. */
		.ord = min_t(u32, param->ord, HCASIM_MAX_READS),
		.ird = min_t(u32, param->ird, HCASIM_MAX_READS),
	};

	return listening->event_handler(listening, &event);
}

static int start_request(struct hcasim_dev *dev, struct iw_cm_id *cm_id,
			 struct iw_cm_conn_param *param)
{
	struct hcasim_qp *qp = find_idle_qp(dev, param);
	struct hcasim_iw_request *request;

	if (!qp)
		return -EINVAL;
	if (!hcasim_dev_link_is_up(dev))
		return -ENETDOWN;
	request = kzalloc(sizeof(*request), GFP_KERNEL);
	if (!request)
		return -ENOMEM;

	request->id = ++dev->iw_last_request_id;
	request->expires_at = jiffies + REQUEST_TIMEOUT;
	request->qp = qp;
	request->listener = find_listener(dev, &cm_id->m_remote_addr);
	list_add_tail(&request->entry, &dev->iw_requests);
	qp->iw_request = request;
	attach(qp, cm_id);

	if (!request->listener || offer(request, param))
		refuse(request, -ECONNREFUSED, NULL, 0);
	else
		queue_delayed_work(hcasim_workqueue, &dev->iw_timeout_work, HZ);
	return 0;
}

static int hcasim_iw_connect(struct iw_cm_id *cm_id,
			     struct iw_cm_conn_param *param)
{
	struct hcasim_dev *dev = to_hcasim(cm_id->device);
	int err;

	mutex_lock(&dev->mutex);
	err = start_request(dev, cm_id, param);
	mutex_unlock(&dev->mutex);
	return err;
}

static void establish(struct hcasim_iw_request *request, struct hcasim_qp *qp,
		      struct iw_cm_conn_param *param)
{
	struct hcasim_qp *active = request->qp;

	hcasim_qp_pair(active, qp);
	hcasim_qp_set_state(active, IB_QPS_RTS);
	hcasim_qp_set_state(qp, IB_QPS_RTS);

	notify(qp->cm_id, IW_CM_EVENT_ESTABLISHED, 0, NULL, 0);
	if (notify(active->cm_id, IW_CM_EVENT_CONNECT_REPLY, 0,
		   param->private_data, param->private_data_len))
		hcasim_qp_close(qp);
	else
		free_request(request);
}

static int hcasim_iw_accept(struct iw_cm_id *cm_id,
			    struct iw_cm_conn_param *param)
{
	struct hcasim_dev *dev = to_hcasim(cm_id->device);
	struct hcasim_iw_request *request;
	struct hcasim_qp *qp;
	int err = 0;

	mutex_lock(&dev->mutex);
	request = find_request(cm_id);
	qp = find_idle_qp(dev, param);
	if (!request) {
		err = -ECONNRESET;
	} else if (!qp) {
		refuse(request, -ECONNREFUSED, NULL, 0);
		err = -EINVAL;
	} else {
		attach(qp, cm_id);
		establish(request, qp, param);
	}
	mutex_unlock(&dev->mutex);
	return err;
}

static int hcasim_iw_reject(struct iw_cm_id *cm_id, const void *data, u8 len)
{
	struct hcasim_dev *dev = to_hcasim(cm_id->device);
	struct hcasim_iw_request *request;

	mutex_lock(&dev->mutex);
	request = find_request(cm_id);
	if (request)
		refuse(request, -ECONNREFUSED, data, len);
	mutex_unlock(&dev->mutex);
	return 0;
}

static int hcasim_iw_create_listen(struct iw_cm_id *cm_id, int backlog)
{
	struct hcasim_dev *dev = to_hcasim(cm_id->device);
	struct hcasim_iw_listener *listener;

	listener = kzalloc(sizeof(*listener), GFP_KERNEL);
	if (!listener)
		return -ENOMEM;
	listener->cm_id = cm_id;
	cm_id->provider_data = listener;

	mutex_lock(&dev->mutex);
	list_add_tail(&listener->entry, &dev->iw_listeners);
	mutex_unlock(&dev->mutex);
	return 0;
}

/* The CM now drops the requests that it has queued, so answer them here. */
static int hcasim_iw_destroy_listen(struct iw_cm_id *cm_id)
{
	struct hcasim_iw_listener *listener = cm_id->provider_data;
	struct hcasim_dev *dev = to_hcasim(cm_id->device);
	struct hcasim_iw_request *request, *next;

	mutex_lock(&dev->mutex);
	list_del(&listener->entry);
	list_for_each_entry_safe(request, next, &dev->iw_requests, entry) {
		if (request->listener == listener)
			refuse(request, -ECONNRESET, NULL, 0);
	}
	mutex_unlock(&dev->mutex);
	kfree(listener);
	return 0;
}

static struct ib_qp *hcasim_iw_get_qp(struct ib_device *ibdev, int qpn)
{
	struct hcasim_qp *qp = xa_load(&to_hcasim(ibdev)->qps, qpn);

	return qp ? &qp->ibqp : NULL;
}

static void hcasim_iw_add_ref(struct ib_qp *ibqp)
{
	refcount_inc(&to_hcasim_qp(ibqp)->refs);
}

static void hcasim_iw_rem_ref(struct ib_qp *ibqp)
{
	hcasim_qp_put(to_hcasim_qp(ibqp));
}

/* rdma_cm matches an iWARP port to an interface by this MAC address. */
static int hcasim_iw_query_gid(struct ib_device *ibdev, u32 port, int index,
			       union ib_gid *gid)
{
	memset(gid, 0, sizeof(*gid));
	memcpy(gid->raw, to_hcasim(ibdev)->netdev->dev_addr, ETH_ALEN);
	return 0;
}

static const struct ib_device_ops hcasim_iw_ops = {
	.iw_connect = hcasim_iw_connect,
	.iw_accept = hcasim_iw_accept,
	.iw_reject = hcasim_iw_reject,
	.iw_create_listen = hcasim_iw_create_listen,
	.iw_destroy_listen = hcasim_iw_destroy_listen,
	.iw_get_qp = hcasim_iw_get_qp,
	.iw_add_ref = hcasim_iw_add_ref,
	.iw_rem_ref = hcasim_iw_rem_ref,
	.query_gid = hcasim_iw_query_gid,
};

void hcasim_iw_init(struct hcasim_dev *dev)
{
	INIT_LIST_HEAD(&dev->iw_listeners);
	INIT_LIST_HEAD(&dev->iw_requests);
	INIT_DELAYED_WORK(&dev->iw_timeout_work, timeout_work);

	dev->ibdev.node_type = RDMA_NODE_RNIC;
	dev->ibdev.iw_driver_flags = IW_F_NO_PORT_MAP;
	strscpy(dev->ibdev.iw_ifname, dev->netdev->name, IFNAMSIZ);
	ib_set_device_ops(&dev->ibdev, &hcasim_iw_ops);
}
