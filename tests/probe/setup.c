// SPDX-License-Identifier: GPL-2.0
/* Commands that make, change and destroy the probe's objects. */
#include <linux/etherdevice.h>
#include <linux/random.h>
#include <rdma/ib_cache.h>
#include <rdma/rdma_vt.h>
#include <rdma/rdmavt_qp.h>

#include "probe.h"

enum {
	READ_DEPTH = 16,
	RNR_DELAY_640_USECS = 12,
	ACK_TIMEOUT_67_MSECS = 14,
};

static void completion_event(struct ib_cq *ibcq, void *context)
{
	struct probe_cq *cq = context;

	cq->previous_event_at_ns = cq->event_at_ns;
	cq->event_at_ns = ktime_get_ns();
	cq->context = in_hardirq() ? "hardirq" :
		      in_serving_softirq() ? "softirq" : "task";
	/* Pairs with probe_events(). */
	smp_store_release(&cq->nr_events, cq->nr_events + 1);
}

static void async_event(struct ib_event *event, void *context)
{
	struct probe *probe = context;

	set_bit(event->event, &probe->async_events);
}

static void send_cq_error(struct ib_event *event, void *context)
{
	async_event(event, container_of(context, struct probe, cqs[SEND_CQ]));
}

static void recv_cq_error(struct ib_event *event, void *context)
{
	async_event(event, container_of(context, struct probe, cqs[RECV_CQ]));
}

/* Store what a verb has made, and return its error if it made nothing. */
static int keep(void *slot, void *object)
{
	if (!IS_ERR(object))
		*(void **)slot = object;
	return PTR_ERR_OR_ZERO(object);
}

static int create_cq(struct probe *probe, int index, u32 cqe)
{
	struct ib_cq_init_attr attr = { .cqe = cqe };
	struct probe_cq *cq = &probe->cqs[index];

	cq->context = "none";
	return keep(&cq->cq,
		    ib_create_cq(probe->device, completion_event,
				 index == SEND_CQ ? send_cq_error : recv_cq_error,
				 cq, &attr));
}

static int create_srq(struct probe *probe, const struct probe_args *args)
{
	struct ib_srq_init_attr attr = {
		.event_handler = async_event,
		.srq_context = probe,
		.attr = { .max_wr = args->wr, .max_sge = args->sges },
	};

	return args->srq ? keep(&probe->srq, ib_create_srq(probe->pd, &attr)) : 0;
}

static int create_qp(struct probe *probe, int side, const struct probe_args *args)
{
	struct ib_qp_init_attr attr = {
		.event_handler = async_event,
		.qp_context = probe,
		.send_cq = probe->cqs[args->one_cq ? RECV_CQ : SEND_CQ].cq,
		.recv_cq = probe->cqs[RECV_CQ].cq,
		.srq = probe->srq,
		.cap = {
			.max_send_wr = args->wr,
			.max_recv_wr = args->wr,
			.max_send_sge = args->sges,
			.max_recv_sge = args->sges,
		},
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = args->type,
	};

	return keep(&probe->qps[side], ib_create_qp(probe->pd, &attr));
}

/* The path from the port to itself. */
static int loopback_path(struct ib_device *device, struct rdma_ah_attr *path)
{
	const struct ib_gid_attr *gid;
	struct ib_port_attr port;
	int err;

	path->type = rdma_ah_find_type(device, PROBE_PORT);
	rdma_ah_set_port_num(path, PROBE_PORT);
	if (rdma_protocol_roce(device, PROBE_PORT)) {
		gid = rdma_get_gid_attr(device, PROBE_PORT, 0);
		if (IS_ERR(gid))
			return PTR_ERR(gid);
		rdma_ah_set_grh(path, (union ib_gid *)&gid->gid, 0, 0, 1, 0);
		err = rdma_read_gid_l2_fields(gid, NULL, path->roce.dmac);
		rdma_put_gid_attr(gid);
	} else {
		err = ib_query_port(device, PROBE_PORT, &port);
		rdma_ah_set_dlid(path, port.lid);
	}
	return err;
}

static int connect_qp(struct ib_qp *qp, struct ib_qp *peer, u8 rnr_retry)
{
	static const struct {
		enum ib_qp_state state;
		int mask;
	} steps[] = {
		{ IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS },
		{ IB_QPS_RTR, IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN |
			      IB_QP_RQ_PSN | IB_QP_MAX_DEST_RD_ATOMIC |
			      IB_QP_MIN_RNR_TIMER },
		{ IB_QPS_RTS, IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
			      IB_QP_SQ_PSN | IB_QP_MAX_QP_RD_ATOMIC },
	};
	struct ib_qp_attr attr = {
		.port_num = PROBE_PORT,
		.qp_access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = qp->qp_type == IB_QPT_RC ? peer->qp_num : 0,
		.max_dest_rd_atomic = READ_DEPTH,
		.max_rd_atomic = READ_DEPTH,
		.min_rnr_timer = RNR_DELAY_640_USECS,
		.timeout = ACK_TIMEOUT_67_MSECS,
		.retry_cnt = PROBE_RETRY_FOREVER,
		.rnr_retry = rnr_retry,
	};
	int err = loopback_path(qp->device, &attr.ah_attr);
	int i;

	for (i = 0; i < ARRAY_SIZE(steps) && !err; i++) {
		attr.qp_state = steps[i].state;
		err = ib_modify_qp(qp, &attr, IB_QP_STATE | steps[i].mask);
	}
	return err;
}

static int alloc_buffer(struct probe *probe, int side)
{
	u8 *buffer = kzalloc(PROBE_BUFFER_BYTES, GFP_KERNEL);

	if (!buffer)
		return -ENOMEM;
	probe->dma_addresses[side] = ib_dma_map_single(probe->device, buffer,
						       PROBE_BUFFER_BYTES, DMA_BIDIRECTIONAL);
	if (ib_dma_mapping_error(probe->device, probe->dma_addresses[side])) {
		kfree(buffer);
		return -ENOMEM;
	}
	probe->buffers[side] = buffer;
	return 0;
}

static void free_buffer(struct probe *probe, int side)
{
	if (!probe->buffers[side])
		return;
	ib_dma_unmap_single(probe->device, probe->dma_addresses[side], PROBE_BUFFER_BYTES,
			    DMA_BIDIRECTIONAL);
	kfree(probe->buffers[side]);
}

static int alloc_buffers(struct probe *probe)
{
	if (alloc_buffer(probe, REQUESTER) || alloc_buffer(probe, RESPONDER))
		return -ENOMEM;
	get_random_bytes(probe->buffers[REQUESTER], PROBE_BUFFER_BYTES);
	return keep(&probe->mr, ib_alloc_mr(probe->pd, IB_MR_TYPE_MEM_REG,
					    PROBE_BUFFER_BYTES / PAGE_SIZE));
}

/* open [type=] [srq=] [cqe=] [wr=] [sges=] [one_cq=] [rnr_retry=] */
int probe_open(struct probe *probe, const struct probe_args *args)
{
	struct ib_qp **qps = probe->qps;
	int err;

	probe_close(probe, args);
	err = keep(&probe->pd, ib_alloc_pd(probe->device, 0));
	err = err ?: alloc_buffers(probe);
	err = err ?: create_cq(probe, SEND_CQ, args->cqe);
	err = err ?: create_cq(probe, RECV_CQ, args->cqe);
	err = err ?: create_srq(probe, args);
	err = err ?: create_qp(probe, REQUESTER, args);
	err = err ?: create_qp(probe, RESPONDER, args);
	err = err ?: connect_qp(qps[REQUESTER], qps[RESPONDER], args->rnr_retry);
	err = err ?: connect_qp(qps[RESPONDER], qps[REQUESTER], args->rnr_retry);
	if (err) {
		probe_close(probe, args);
		return err;
	}
	probe_reply(probe, "requester %u responder %u send_cqn %u recv_cqn %u",
		    qps[REQUESTER]->qp_num, qps[RESPONDER]->qp_num,
		    probe->cqs[SEND_CQ].cq->res.id, probe->cqs[RECV_CQ].cq->res.id);
	return 0;
}

/* destroy [side=] */
int probe_destroy(struct probe *probe, const struct probe_args *args)
{
	struct ib_qp *qp = probe->qps[args->side];

	probe->qps[args->side] = NULL;
	return qp ? ib_destroy_qp(qp) : 0;
}

int probe_close(struct probe *probe, const struct probe_args *unused)
{
	struct probe_args args;
	int i;

	for (args.side = 0; args.side < NR_SIDES; args.side++)
		probe_destroy(probe, &args);
	if (probe->srq)
		ib_destroy_srq(probe->srq);
	for (i = 0; i < NR_CQS; i++) {
		if (probe->cqs[i].cq)
			ib_destroy_cq(probe->cqs[i].cq);
	}
	if (probe->mr)
		ib_dereg_mr(probe->mr);
	if (probe->pd)
		ib_dealloc_pd(probe->pd);
	free_buffer(probe, REQUESTER);
	free_buffer(probe, RESPONDER);
	memset_after(probe, 0, device);
	return 0;
}

/* modify [side=] [state=] */
int probe_modify(struct probe *probe, const struct probe_args *args)
{
	struct ib_qp_attr attr = { .qp_state = args->state };
	struct ib_qp *qp = probe->qps[args->side];

	return qp ? ib_modify_qp(qp, &attr, IB_QP_STATE) : -ENOENT;
}

/* query [side=] */
int probe_query(struct probe *probe, const struct probe_args *args)
{
	struct ib_qp *qp = probe->qps[args->side];
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;
	int err;

	err = qp ? ib_query_qp(qp, &attr, IB_QP_STATE | IB_QP_CAP, &init) : -ENOENT;
	if (err)
		return err;
	probe_reply(probe, "state %d sq_psn %u rq_psn %u sges %u", attr.qp_state,
		    attr.sq_psn, attr.rq_psn, attr.cap.max_send_sge);
	if (probe->device->ops.driver_id == RDMA_DRIVER_HFI1) {
		struct rvt_qp *rvt = ibqp_to_rvtqp(qp);

		probe_reply(probe, "s_last %u s_cur %u s_head %u ack_tail %u ack_head %u",
			    rvt->s_last, rvt->s_cur, rvt->s_head,
			    rvt->s_tail_ack_queue, rvt->r_head_ack_queue);
	}
	return 0;
}

int probe_device(struct probe *probe, const struct probe_args *args)
{
	struct ib_device *device = probe->device;
	struct ib_device_attr *attr = &device->attrs;

	probe_reply(probe, "driver_id %d vendor %#x part %#x vectors %d dim %d",
		    device->ops.driver_id, attr->vendor_id, attr->vendor_part_id,
		    device->num_comp_vectors, device->use_cq_dim);
	probe_reply(probe, "modify_cq %d max_usecs %u max_qp %d sges %d",
		    !!device->ops.modify_cq, attr->cq_caps.max_cq_moderation_period,
		    attr->max_qp, attr->max_send_sge);
	return 0;
}

void probe_group_mac(u32 group, u8 *mac)
{
	u64_to_ether_addr(0x01005e000000ULL | group, mac);
}

/* ib_attach_mcast() takes only UD QPs, so these go to the driver directly. */
static int change_group(struct probe *probe, u32 group,
			int (*op)(struct ib_qp *, union ib_gid *, u16))
{
	union ib_gid gid = { .raw = { 0xff } };

	if (!op || !probe->qps[RESPONDER])
		return -EOPNOTSUPP;
	probe_group_mac(group, &gid.raw[sizeof(gid) - ETH_ALEN]);
	return op(probe->qps[RESPONDER], &gid, 0);
}

/* attach [group=] */
int probe_attach(struct probe *probe, const struct probe_args *args)
{
	return change_group(probe, args->group, probe->device->ops.attach_mcast);
}

/* detach [group=] */
int probe_detach(struct probe *probe, const struct probe_args *args)
{
	return change_group(probe, args->group, probe->device->ops.detach_mcast);
}
