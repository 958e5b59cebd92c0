// SPDX-License-Identifier: GPL-2.0
/*
 * mlx5e's send and receive queues, for ARP and for programs that meet over TCP.
 * There is no steering: a frame goes to the oldest queue that has a buffer.
 */
#include "mlx5/ethernet.h"

#include <net/ethernet.h>

#include "mlx5/cq.h"
#include "mlx5/qp.h"
#include "mlx5/wqe.h"
#include "transport/ethernet.h"

#define LONGEST_SEND_BYTES BIT(19)
/* mlx5dv.h leaves this field of a CQE unnamed. */
#define CQE_CHECK_SUM 20

struct queue {
	struct pages pages;
	struct ring ring;
	u32 pd;
	u32 cqn;
	bool ready;
};

static GList *receivers;

static void queue_free(void *object)
{
	struct queue *queue = object;

	receivers = g_list_remove(receivers, queue);
	g_free(queue->pages.addresses);
	g_free(queue);
}

static struct table sqs = { .first = GSI_QPN + 1, .limit = FIRST_QPN, .destroy = queue_free };
static struct table rqs = { .first = 1, .limit = FIRST_QPN, .destroy = queue_free };

static void transmit(const struct queue *sq, struct wqe *wqe)
{
	g_autofree u8 *frame = NULL;
	const struct mlx5_wqe_eth_seg *eth = (const void *)wqe->data + wqe->offset;
	u32 header_bytes = be16_to_cpu(eth->inline_hdr_sz);
	const u8 *header = (const u8 *)eth + offsetof(struct mlx5_wqe_eth_seg, inline_hdr_start);
	struct buffer buffer = {};

	if (!wqe_take(wqe, header + header_bytes - (const u8 *)eth) ||
	    !buffer_add_inline(&buffer, header, header_bytes) || !wqe_take_data(wqe, &buffer) ||
	    buffer.bytes > LONGEST_SEND_BYTES)
		return;
	frame = g_malloc(buffer.bytes);
	if (!buffer_copy(FROM_GUEST, sq->pd, &buffer, 0, frame, buffer.bytes))
		return;
	if (eth->mss)
		ethernet_send_segmented(frame, buffer.bytes, header_bytes, be16_to_cpu(eth->mss));
	else
		ethernet_send(frame, buffer.bytes, eth->cs_flags);
}

void sq_ring_doorbell(u32 sqn)
{
	struct queue *sq = table_find(&sqs, sqn);
	struct mlx5_cqe64 cqe;
	struct wqe wqe;

	while (sq && sq->ready && wqe_fetch(&sq->ring, &wqe)) {
		if (wqe.opcode == MLX5_OPCODE_SEND || wqe.opcode == MLX5_OPCODE_TSO)
			transmit(sq, &wqe);
		if (!(wqe.control.fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE))
			continue;
		cqe = (struct mlx5_cqe64) {
			.sop_drop_qpn = cpu_to_be32((u32)wqe.opcode << 24 | sqn),
			.wqe_counter = cpu_to_be16(wqe.index),
		};
		cq_add_entry(sq->cqn, &cqe, MLX5_CQE_REQ, false);
	}
}

void rq_receive(const void *frame, u32 bytes)
{
	struct mlx5_cqe64 cqe = { .byte_cnt = cpu_to_be32(bytes) };
	struct buffer buffer = {};
	struct queue *rq = NULL;
	GList *node;

	for (node = receivers; node; node = node->next) {
		rq = node->data;
		cqe.wqe_counter = cpu_to_be16(rq->ring.taken);
		if (rq->ready && wqe_fetch_receive(&rq->ring, &buffer))
			break;
	}
	if (!node)
		return;
	if (bytes < ETH_HLEN || !buffer_copy(TO_GUEST, rq->pd, &buffer, 0, (void *)frame, bytes)) {
		cq_add_entry(rq->cqn, &cqe, MLX5_CQE_RESP_ERR, false);
		return;
	}
	stw_be_p((u8 *)&cqe + CQE_CHECK_SUM, ethernet_payload_sum(frame, bytes));
	cq_add_entry(rq->cqn, &cqe, MLX5_CQE_RESP_SEND, false);
}

static struct queue *queue_new(const struct command *command, const u8 *wq, u32 cqn,
			       unsigned int doorbell)
{
	struct queue *queue = g_new0(struct queue, 1);

	ring_init_from_wq(&queue->ring, &queue->pages, command, wq, doorbell);
	queue->pd = GET(wq, wq, pd);
	queue->cqn = cqn;
	return queue;
}

static enum command_status create_sq(const struct command *command)
{
	struct queue *sq = queue_new(command, AT(create_sq_in, command->in, ctx.wq),
				     GET(create_sq_in, command->in, ctx.cqn), MLX5_SND_DBR);

	return answer_with_number(command, table_add(&sqs, sq));
}

static enum command_status create_rq(const struct command *command)
{
	struct queue *rq = queue_new(command, AT(create_rq_in, command->in, ctx.wq),
				     GET(create_rq_in, command->in, ctx.cqn), MLX5_RCV_DBR);

	receivers = g_list_append(receivers, rq);
	return answer_with_number(command, table_add(&rqs, rq));
}

/* Both kinds of queue number their states alike. */
static enum command_status set_state(struct queue *queue, u32 state)
{
	if (!queue)
		return STATUS_BAD_RES_ERR;
	queue->ready = state == MLX5_RQC_STATE_RDY;
	if (state == MLX5_RQC_STATE_RST)
		queue->ring.taken = 0;
	return STATUS_OK;
}

static enum command_status modify_sq(const struct command *command)
{
	return set_state(table_find(&sqs, GET(modify_sq_in, command->in, sqn)),
			 GET(modify_sq_in, command->in, ctx.state));
}

static enum command_status modify_rq(const struct command *command)
{
	return set_state(table_find(&rqs, GET(modify_rq_in, command->in, rqn)),
			 GET(modify_rq_in, command->in, ctx.state));
}

static enum command_status destroy_sq(const struct command *command)
{
	return table_remove(&sqs, GET(destroy_sq_in, command->in, sqn));
}

static enum command_status destroy_rq(const struct command *command)
{
	return table_remove(&rqs, GET(destroy_rq_in, command->in, rqn));
}

ADD_COMMANDS(HANDLER(CREATE_SQ, create_sq),
	     HANDLER(MODIFY_SQ, modify_sq),
	     HANDLER(DESTROY_SQ, destroy_sq),
	     HANDLER(CREATE_RQ, create_rq),
	     HANDLER(MODIFY_RQ, modify_rq),
	     HANDLER(DESTROY_RQ, destroy_rq));
