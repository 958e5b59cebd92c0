// SPDX-License-Identifier: GPL-2.0
/*
 * Connecting two QPs of one port. InfiniBand and RoCE need only ib_modify_qp().
 * iWARP needs its CM, which unlike rdma_cm can be told which device to use.
 */
#include <net/ipv6.h>
#include <rdma/ib_cache.h>
#include <rdma/iw_cm.h>

#include "load.h"

#define ACK_TIMEOUT_67_MSECS 14
#define RETRIES 7		/* for RNR this means without end */
#define RNR_TIMER_10_USECS 1
#define HOP_LIMIT 64

#define FIRST_TCP_PORT 20000
#define NR_TCP_PORTS 10000
#define CM_TIMEOUT (20 * HZ)

static u32 port_of(struct ib_device *ibdev)
{
	return rdma_start_port(ibdev);
}

/* Make the QP ready to take receives. */
int load_prepare_qp(struct load_end *end)
{
	struct ib_qp_attr attr = {
		.qp_state = IB_QPS_INIT,
		.port_num = port_of(end->qp->device),
	};
	int mask = IB_QP_STATE | IB_QP_PORT;

	if (end->qp->qp_type == IB_QPT_RC)
		mask |= IB_QP_PKEY_INDEX | IB_QP_ACCESS_FLAGS;
	return ib_modify_qp(end->qp, &attr, mask);
}

/* An IPv4 address if the port has one, since it may have no IPv6 route. */
static int address_by_gid(struct ib_device *ibdev, int nr_gids,
			  struct rdma_ah_attr *ah)
{
	const struct ib_gid_attr *gid;
	int i, err = -EADDRNOTAVAIL;

	for (i = 0; i < nr_gids; i++) {
		gid = rdma_get_gid_attr(ibdev, port_of(ibdev), i);
		if (IS_ERR(gid))
			continue;
		if (err || ipv6_addr_v4mapped((const void *)&gid->gid)) {
			rdma_ah_set_grh(ah, (union ib_gid *)&gid->gid, 0, i,
					HOP_LIMIT, 0);
			err = rdma_read_gid_l2_fields(gid, NULL, ah->roce.dmac);
		}
		rdma_put_gid_attr(gid);
	}
	return err;
}

static int find_own_path(struct ib_device *ibdev, struct ib_qp_attr *path)
{
	struct rdma_ah_attr *ah = &path->ah_attr;
	struct ib_port_attr port;
	int err;

	err = ib_query_port(ibdev, port_of(ibdev), &port);
	if (err)
		return err;
	path->path_mtu = port.active_mtu;
	ah->type = rdma_ah_find_type(ibdev, port_of(ibdev));
	rdma_ah_set_port_num(ah, port_of(ibdev));
	if (ah->type == RDMA_AH_ATTR_TYPE_ROCE)
		return address_by_gid(ibdev, port.gid_tbl_len, ah);
	rdma_ah_set_dlid(ah, port.lid);
	return 0;
}

static int make_ready(struct load_end *end, const struct ib_qp_attr *path)
{
	struct ib_qp_attr attr = *path;
	int err;

	attr.qp_state = IB_QPS_RTR;
	attr.dest_qp_num = end->peer->qpn;
	attr.min_rnr_timer = RNR_TIMER_10_USECS;
	err = ib_modify_qp(end->qp, &attr,
			   IB_QP_STATE | IB_QP_AV | IB_QP_PATH_MTU |
			   IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			   IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER);
	if (err)
		return err;

	attr.qp_state = IB_QPS_RTS;
	attr.timeout = ACK_TIMEOUT_67_MSECS;
	attr.retry_cnt = RETRIES;
	attr.rnr_retry = RETRIES;
	err = ib_modify_qp(end->qp, &attr,
			   IB_QP_STATE | IB_QP_TIMEOUT | IB_QP_RETRY_CNT |
			   IB_QP_RNR_RETRY | IB_QP_SQ_PSN | IB_QP_MAX_QP_RD_ATOMIC);
	end->connected = !err;
	return err;
}

static int connect_by_hand(struct load *load)
{
	struct ib_qp_attr path = {};
	int err = find_own_path(load->ibdev, &path);
	u32 i;

	for (i = 0; i < load->set.qps && !err; i++) {
		struct load_end *client = &load->connections[i].ends[LOAD_CLIENT];

		err = make_ready(client, &path) ?: make_ready(client->peer, &path);
		cond_resched();
	}
	return err;
}

static struct iw_cm_conn_param param_of(struct load_end *end)
{
	return (struct iw_cm_conn_param) {
		.qpn = end->qpn, .ord = 1, .ird = 1
	};
}

static int accept(struct load_end *server, struct iw_cm_id *id)
{
	struct iw_cm_conn_param param = param_of(server);
	int err = server->cm_id ? -EBUSY : iw_cm_accept(id, &param);

	if (!err)
		server->cm_id = id;
	return err;
}

/* Connections are made one at a time, so an event is for the latest. */
static int cm_event(struct iw_cm_id *id, struct iw_cm_event *event)
{
	struct load *load = id->context;

	switch (event->event) {
	case IW_CM_EVENT_CONNECT_REQUEST:
		return accept(READ_ONCE(load->accepting), id);
	case IW_CM_EVENT_CONNECT_REPLY:
	case IW_CM_EVENT_ESTABLISHED:
		if (event->status)
			load->cm_status = event->status;
		complete(&load->cm_done);
		return 0;
	default:
		return 0;
	}
}

static struct iw_cm_id *create_id(struct load *load, u16 local_port)
{
	struct iw_cm_id *id = iw_create_cm_id(load->ibdev, cm_event, load);

	if (!IS_ERR(id))
		*(struct sockaddr_in *)&id->local_addr = (struct sockaddr_in) {
			.sin_family = AF_INET,
			.sin_addr.s_addr = load->set.addr,
			.sin_port = htons(local_port),
		};
	return id;
}

static int dial(struct load_end *client, struct iw_cm_id *listener)
{
	struct iw_cm_conn_param param = param_of(client);
	struct load *load = client->load;
	struct iw_cm_id *id = create_id(load, 0);
	int err, side;

	if (IS_ERR(id))
		return PTR_ERR(id);
	client->cm_id = id;
	id->remote_addr = listener->local_addr;
	WRITE_ONCE(load->accepting, client->peer);
	err = iw_cm_connect(id, &param);
	for (side = 0; side < LOAD_NR_SIDES && !err; side++)
		err = wait_for_completion_timeout(&load->cm_done, CM_TIMEOUT) ?
		      load->cm_status : -ETIMEDOUT;
	client->connected = !err;
	client->peer->connected = !err;
	return err;
}

static int connect_by_cm(struct load *load)
{
	static atomic_t ports_used;
	struct iw_cm_id *listener;
	u32 i = atomic_inc_return(&ports_used);
	int err;

	init_completion(&load->cm_done);
	listener = create_id(load, FIRST_TCP_PORT + i % NR_TCP_PORTS);
	if (IS_ERR(listener))
		return PTR_ERR(listener);
	err = iw_cm_listen(listener, 1);
	for (i = 0; i < load->set.qps && !err; i++)
		err = dial(&load->connections[i].ends[LOAD_CLIENT], listener);
	iw_destroy_cm_id(listener);
	return err;
}

static int join_groups(struct load *load)
{
	int err = 0;
	u32 i;

	for (i = 0; i < load->set.qps && !err; i++)
		err = load_multicast_join(&load->connections[i].ends[LOAD_CLIENT]);
	return err;
}

int load_connect_all(struct load *load)
{
	if (load->set.mode == LOAD_MULTICAST)
		return join_groups(load);
	if (rdma_protocol_iwarp(load->ibdev, port_of(load->ibdev)))
		return connect_by_cm(load);
	return connect_by_hand(load);
}

void load_disconnect(struct load_end *end)
{
	if (end->load->set.mode == LOAD_MULTICAST && end->side == LOAD_SERVER && end->connected)
		load_multicast_leave(end);
	if (end->cm_id)
		iw_destroy_cm_id(end->cm_id);
}
