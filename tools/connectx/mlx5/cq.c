// SPDX-License-Identifier: GPL-2.0
/* Completion queues: their rings, doorbells and commands. */
#include "mlx5/cq.h"

#include "machine/dma.h"
#include "machine/knob.h"
#include "mlx5/eq.h"
#include "mlx5/object.h"
#include "transport/notifier.h"

/* MODIFY_CQ's field select. */
#define SELECT_PERIOD BIT(0)
#define SELECT_COUNT BIT(1)
#define SELECT_PERIOD_MODE BIT(4)

struct cq {
	u32 number;
	u8 context[SIZE(cqc)];
	struct pages pages;
	struct notifier notifier;
	u8 events;		/* which the driver's sequence number follows, modulo 4 */
};

static u64 cq_modifications, moderated_cqs;

ADD_KNOBS(COUNTER(cq_modifications),
	  COUNTER(moderated_cqs));

/* A count of one is reached by the first entry. */
static bool is_moderated(const struct notifier *notifier)
{
	return notifier->period_usecs && notifier->max_count != 1;
}

static void cq_free(void *object)
{
	struct cq *cq = object;

	moderated_cqs -= is_moderated(&cq->notifier);
	notifier_stop(&cq->notifier);
	g_free(cq->pages.addresses);
	g_free(cq);
}

static struct table cqs = { .first = 1, .limit = BIT(24), .destroy = cq_free };

static u32 consumer_counter(const struct cq *cq)
{
	return dma_read_be32(GET(cqc, cq->context, dbr_addr)) & CQ_INDEX_MASK;
}

/* Return: false if the CQ has overrun, and will take no more. */
bool cq_add_entry(u32 cqn, struct mlx5_cqe64 *cqe, u8 opcode, bool solicited)
{
	bool failed = opcode == MLX5_CQE_REQ_ERR || opcode == MLX5_CQE_RESP_ERR;
	struct cq *cq = table_find(&cqs, cqn);
	u32 size, stride, produced;

	if (!cq || GET(cqc, cq->context, status))
		return false;
	size = BIT(GET(cqc, cq->context, log_cq_size));
	produced = cq->notifier.produced;
	if (((produced - consumer_counter(cq)) & CQ_INDEX_MASK) >= size) {
		SET(cqc, cq->context, status, MLX5_CQC_STATUS_CQ_OVERFLOW);
		eq_cq_overran(cqn);
		return false;
	}

	/* A failed entry has its syndrome there. */
	if (!failed)
		cqe->timestamp = cpu_to_be64(clock_now_ns());
	cqe->op_own = opcode << 4 | !!(produced & size);
	/* An entry of 128 bytes has these 64 at its end. */
	stride = sizeof(*cqe) << !!GET(cqc, cq->context, cqe_sz);
	dma_publish(pages_address(&cq->pages, (produced % size + 1) * stride - sizeof(*cqe)),
		    cqe, sizeof(*cqe));
	notifier_add_entry(&cq->notifier, solicited || failed);
	return true;
}

/* An arming that crosses an event has the old sequence number, and is void. */
void cq_ring_doorbell(u32 cqn, u32 word)
{
	struct cq *cq = table_find(&cqs, cqn);

	if (!cq || extract32(word, 28, 2) == (cq->events - 1U) % 4)
		return;
	notifier_arm(&cq->notifier,
		     word & MLX5_CQ_DB_REQ_NOT_SOL ? ARMED_FOR_SOLICITED : ARMED_FOR_ANY,
		     word & CQ_INDEX_MASK);
}

static void fire(struct notifier *notifier)
{
	struct cq *cq = container_of(notifier, struct cq, notifier);

	cq->events++;
	eq_cq_completed(GET(cqc, cq->context, c_eqn_or_apu_element), cq->number);
}

static void set_moderation(struct notifier *notifier, const u8 *cqc, u32 select)
{
	moderated_cqs -= is_moderated(notifier);
	if (select & SELECT_PERIOD)
		notifier->period_usecs = GET(cqc, cqc, cq_period);
	if (select & SELECT_COUNT)
		notifier->max_count = GET(cqc, cqc, cq_max_count);
	if (select & SELECT_PERIOD_MODE)
		notifier->period_from_completion = GET(cqc, cqc, cq_period_mode);
	moderated_cqs += is_moderated(notifier);
	notifier_update(notifier);
}

static enum command_status create_cq(const struct command *command)
{
	const u8 *cqc = AT(create_cq_in, command->in, cq_context);
	struct cq *cq = g_new0(struct cq, 1);
	u32 number;

	memcpy(cq->context, cqc, sizeof(cq->context));
	pages_init(&cq->pages, command, AT(create_cq_in, command->in, pas),
		   GET(cqc, cqc, log_page_size), GET(cqc, cqc, page_offset));
	cq->notifier.fire = fire;
	set_moderation(&cq->notifier, cqc, UINT32_MAX);
	number = table_add(&cqs, cq);
	if (number)
		cq->number = number;
	return answer_with_number(command, number);
}

static enum command_status modify_cq(const struct command *command)
{
	struct cq *cq = table_find(&cqs, GET(modify_cq_in, command->in, cqn));

	if (!cq)
		return STATUS_BAD_RES_ERR;
	/* The other operation, resizing, is not among the capabilities. */
	if (GET(modify_cq_in, command->in, op_mod))
		return STATUS_BAD_OP_ERR;
	cq_modifications++;
	set_moderation(&cq->notifier, AT(modify_cq_in, command->in, cq_context),
		       GET(modify_cq_in, command->in, modify_field_select_resize_field_select));
	return STATUS_OK;
}

static enum command_status query_cq(const struct command *command)
{
	static const u8 states[] = {
		[DISARMED] = MLX5_CQC_ST_FIRED,
		[ARMED_FOR_SOLICITED] = MLX5_CQC_ST_SOLICITED_NOTIFICATION_REQUEST_ARMED,
		[ARMED_FOR_ANY] = MLX5_CQC_ST_NOTIFICATION_REQUEST_ARMED,
	};
	const struct cq *cq = table_find(&cqs, GET(query_cq_in, command->in, cqn));
	u8 *cqc = AT(query_cq_out, command->out, cq_context);

	if (!cq)
		return STATUS_BAD_RES_ERR;
	memcpy(cqc, cq->context, sizeof(cq->context));
	SET(cqc, cqc, st, states[cq->notifier.arming]);
	SET(cqc, cqc, cq_period, cq->notifier.period_usecs);
	SET(cqc, cqc, cq_max_count, cq->notifier.max_count);
	SET(cqc, cqc, cq_period_mode, cq->notifier.period_from_completion);
	SET(cqc, cqc, last_notified_index, cq->notifier.notified);
	SET(cqc, cqc, last_solicit_index, cq->notifier.solicited);
	SET(cqc, cqc, producer_counter, cq->notifier.produced);
	SET(cqc, cqc, consumer_counter, consumer_counter(cq));
	return STATUS_OK;
}

static enum command_status destroy_cq(const struct command *command)
{
	return table_remove(&cqs, GET(destroy_cq_in, command->in, cqn));
}

ADD_COMMANDS(HANDLER(CREATE_CQ, create_cq),
	     HANDLER(MODIFY_CQ, modify_cq),
	     HANDLER(QUERY_CQ, query_cq),
	     HANDLER(DESTROY_CQ, destroy_cq));
