// SPDX-License-Identifier: GPL-2.0
/* A load's QPs and their buffers. */
#include "load.h"

static u32 nr_ends(const struct load *load)
{
	return load->connections ? LOAD_NR_SIDES * load->set.qps : 0;
}

static struct load_end *end_at(struct load *load, u32 i)
{
	return &load->connections[i / LOAD_NR_SIDES].ends[i % LOAD_NR_SIDES];
}

static u32 buffer_bytes(const struct load *load)
{
	return load_header_bytes(load) + load->set.size;
}

static int map_slot(struct load_slot *slot)
{
	struct load *load = slot->end->load;
	void *buffer = kzalloc(buffer_bytes(load), GFP_KERNEL);

	if (!buffer)
		return -ENOMEM;
	slot->sge.lkey = load->pd->local_dma_lkey;
	slot->sge.length = buffer_bytes(load);
	slot->sge.addr = ib_dma_map_single(load->ibdev, buffer, buffer_bytes(load),
					   DMA_BIDIRECTIONAL);
	if (ib_dma_mapping_error(load->ibdev, slot->sge.addr)) {
		kfree(buffer);
		return -ENOMEM;
	}
	slot->words = buffer + load_header_bytes(load);
	return 0;
}

/* One array holds the send slots and then the receive slots. */
static int alloc_slots(struct load_end *end)
{
	u32 ring = end->load->set.ring;
	int err = 0;
	u32 i;

	end->sends = kvcalloc(2 * ring, sizeof(*end->sends), GFP_KERNEL);
	if (!end->sends)
		return -ENOMEM;
	end->recvs = end->sends + ring;
	for (i = 0; i < 2 * ring && !err; i++) {
		end->sends[i].end = end;
		end->sends[i].cqe.done = i < ring ? load_send_done : load_recv_done;
		err = map_slot(&end->sends[i]);
	}
	return err;
}

static void free_slots(struct load *load, struct load_slot *slots)
{
	u32 i;

	for (i = 0; slots && i < 2 * load->set.ring && slots[i].words; i++) {
		ib_dma_unmap_single(load->ibdev, slots[i].sge.addr,
				    buffer_bytes(load), DMA_BIDIRECTIONAL);
		kfree((void *)slots[i].words - load_header_bytes(load));
	}
	kvfree(slots);
}

static int create_end(struct load_end *end, u32 connection)
{
	struct load *load = end->load;
	bool raw = load->set.mode == LOAD_MULTICAST;
	struct ib_qp_init_attr attr = {
		/* A raw-packet QP needs two CQs, though each end uses only its own. */
		.send_cq = load_cq_of(load, connection, raw ? LOAD_CLIENT : end->side),
		.recv_cq = load_cq_of(load, connection, raw ? LOAD_SERVER : end->side),
		.cap = {
			.max_send_wr = load->set.ring + 1,	/* one to drain */
			.max_recv_wr = load->set.ring + 1,
			.max_send_sge = 1,
			.max_recv_sge = 1,
		},
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = raw ? IB_QPT_RAW_PACKET : IB_QPT_RC,
		.port_num = rdma_start_port(load->ibdev),
	};
	struct ib_qp *qp;
	int err;
	u32 i;

	prandom_seed_state(&end->random, prandom_u32_state(&load->random));
	err = alloc_slots(end);
	if (err)
		return err;
	qp = ib_create_qp(load->pd, &attr);
	if (IS_ERR(qp))
		return PTR_ERR(qp);
	end->qp = qp;
	end->qpn = qp->qp_num;

	err = load_prepare_qp(end);
	for (i = 0; i < load->set.ring && !err; i++)
		err = load_post_recv(&end->recvs[i]);
	return err;
}

int load_qps_create(struct load *load)
{
	int err = 0;
	u32 i;

	load->connections = kvcalloc(load->set.qps, sizeof(*load->connections),
				     GFP_KERNEL);
	if (!load->connections)
		return -ENOMEM;
	for (i = 0; i < nr_ends(load) && !err; i++) {
		struct load_end *end = end_at(load, i);

		end->load = load;
		end->side = i % LOAD_NR_SIDES;
		end->peer = end_at(load, i ^ 1);
		err = create_end(end, i / LOAD_NR_SIDES);
		cond_resched();
	}
	return err;
}

struct marker {
	struct ib_cqe cqe;
	struct completion flushed;
};

static void marker_flushed(struct ib_cq *cq, struct ib_wc *wc)
{
	complete(&container_of(wc->wr_cqe, struct marker, cqe)->flushed);
}

/* ib_drain_sq() posts an RDMA write, at which rdmavt's fortified memcpy warns. */
static void drain(struct ib_qp *qp)
{
	struct marker marker = { .cqe.done = marker_flushed };
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };
	struct ib_send_wr wr = {
		.wr_cqe = &marker.cqe,
		.opcode = IB_WR_SEND,
		.send_flags = IB_SEND_SIGNALED,
	};

	init_completion(&marker.flushed);
	if (ib_modify_qp(qp, &attr, IB_QP_STATE) || ib_post_send(qp, &wr, NULL))
		return;
	while (qp->send_cq->poll_ctx == IB_POLL_DIRECT &&
	       !completion_done(&marker.flushed)) {
		ib_process_cq_direct(qp->send_cq, -1);
		cond_resched();
	}
	wait_for_completion(&marker.flushed);
	ib_drain_rq(qp);
}

void load_qps_destroy(struct load *load)
{
	u32 i;

	/* Handlers use a QP only under RCU, and only until they see closing. */
	synchronize_rcu();
	for (i = 0; i < nr_ends(load) && end_at(load, i)->qp; i++) {
		struct load_end *end = end_at(load, i);

		load_disconnect(end);
		if (load->set.drain && end->connected)
			drain(end->qp);
		ib_destroy_qp(end->qp);
		cond_resched();
	}
}

/* Only once the CQs are gone, since completions point into the slots. */
void load_qps_free(struct load *load)
{
	u32 i;

	for (i = 0; i < nr_ends(load); i++) {
		free_slots(load, end_at(load, i)->sends);
		cond_resched();
	}
	kvfree(load->connections);
}
