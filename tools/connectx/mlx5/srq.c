// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues, which firmware calls RMPs. Their entries form a linked list. */
#include "mlx5/srq.h"

#include "mlx5/eq.h"
#include "mlx5/wqe.h"

struct srq {
	u8 context[SIZE(rmpc)];
	struct pages pages;
	struct ring ring;
	u16 next_index;
};

static void srq_free(void *object)
{
	struct srq *srq = object;

	g_free(srq->pages.addresses);
	g_free(srq);
}

static struct table srqs = { .first = 1, .limit = BIT(24), .destroy = srq_free };

bool srq_fetch(u32 rmpn, struct recv_request *request)
{
	struct srq *srq = table_find(&srqs, rmpn);
	struct mlx5_wqe_srq_next_seg link;
	u16 left = srq ? ring_posted(&srq->ring) - srq->ring.taken : 0;

	if (!left)
		return false;
	request->cookie = srq->next_index;
	ring_read(&srq->ring, srq->next_index, &link, sizeof(link));
	wqe_read_scatter_list(&srq->ring, srq->next_index, sizeof(link), &request->buffer);
	srq->next_index = be16_to_cpu(link.next_wqe_index);
	srq->ring.taken++;

	if (left <= GET(rmpc, srq->context, wq.lwm)) {
		SET(rmpc, srq->context, wq.lwm, 0);
		eq_queue_event(MLX5_EVENT_TYPE_CODING_SRQ_LIMIT, rmpn);
	}
	return true;
}

static enum command_status create_rmp(const struct command *command)
{
	const u8 *rmpc = AT(create_rmp_in, command->in, ctx);
	struct srq *srq = g_new0(struct srq, 1);

	memcpy(srq->context, rmpc, sizeof(srq->context));
	ring_init_from_wq(&srq->ring, &srq->pages, command, AT(rmpc, rmpc, wq), MLX5_RCV_DBR);
	return answer_with_number(command, table_add(&srqs, srq));
}

static enum command_status modify_rmp(const struct command *command)
{
	struct srq *srq = table_find(&srqs, GET(modify_rmp_in, command->in, rmpn));

	if (!srq)
		return STATUS_BAD_RES_ERR;
	if (GET(modify_rmp_in, command->in, bitmask.lwm))
		SET(rmpc, srq->context, wq.lwm, GET(modify_rmp_in, command->in, ctx.wq.lwm));
	return STATUS_OK;
}

static enum command_status query_rmp(const struct command *command)
{
	const struct srq *srq = table_find(&srqs, GET(query_rmp_in, command->in, rmpn));
	u8 *rmpc = AT(query_rmp_out, command->out, rmp_context);

	if (!srq)
		return STATUS_BAD_RES_ERR;
	memcpy(rmpc, srq->context, sizeof(srq->context));
	SET(rmpc, rmpc, wq.hw_counter, srq->ring.taken);
	SET(rmpc, rmpc, wq.sw_counter, ring_posted(&srq->ring));
	return STATUS_OK;
}

static enum command_status destroy_rmp(const struct command *command)
{
	return table_remove(&srqs, GET(destroy_rmp_in, command->in, rmpn));
}

ADD_COMMANDS(HANDLER(CREATE_RMP, create_rmp),
	     HANDLER(MODIFY_RMP, modify_rmp),
	     HANDLER(QUERY_RMP, query_rmp),
	     HANDLER(DESTROY_RMP, destroy_rmp));
