// SPDX-License-Identifier: GPL-2.0
#include "mlx5/eq.h"

#include "machine/dma.h"
#include "machine/knob.h"
#include "mlx5/object.h"

#define EQ_INDEX_MASK 0xffffff

struct eq {
	struct pages pages;
	unsigned int log_size;
	unsigned int vector;
	u64 subscribed;		/* a bit for each type of event */
	u32 produced;
	u32 consumed;
	bool armed;
};

static void eq_free(void *object)
{
	struct eq *eq = object;

	g_free(eq->pages.addresses);
	g_free(eq);
}

static struct table eqs = { .first = 1, .limit = 256, .destroy = eq_free };
static void (*raise_vector)(unsigned int vector);

static u64 lose_interrupts;
static u64 interrupts;

ADD_KNOBS(SETTING(lose_interrupts, UINT32_MAX, NULL),
	  COUNTER(interrupts));

void eq_connect(void (*interrupt)(unsigned int vector))
{
	raise_vector = interrupt;
}

/* After a lost interrupt the queue is still armed, so its next event makes up for it. */
static void interrupt_if_due(struct eq *eq)
{
	if (!eq->armed || eq->consumed == (eq->produced & EQ_INDEX_MASK))
		return;
	if (lose_interrupts && !eq->subscribed) {
		lose_interrupts--;
		return;
	}
	eq->armed = false;
	interrupts++;
	raise_vector(eq->vector);
}

void eq_ring_doorbell(u32 eqn, u32 consumed, bool arm)
{
	struct eq *eq = table_find(&eqs, eqn);

	if (!eq)
		return;
	eq->consumed = consumed;
	eq->armed |= arm;
	interrupt_if_due(eq);
}

static void post(struct eq *eq, u8 type, u8 *eqe)
{
	if (!eq)
		return;
	SET(eqe, eqe, event_type, type);
	SET(eqe, eqe, owner, eq->produced >> eq->log_size);
	dma_publish(pages_address(&eq->pages, eq->produced++ % BIT(eq->log_size) * SIZE(eqe)),
		    eqe, SIZE(eqe));
	interrupt_if_due(eq);
}

static gboolean wants(void *number, void *eq, void *type)
{
	return !!(((struct eq *)eq)->subscribed & BIT_ULL(GPOINTER_TO_UINT(type)));
}

static struct eq *subscriber(u8 type)
{
	return eqs.objects ? g_hash_table_find(eqs.objects, wants, GUINT_TO_POINTER(type)) : NULL;
}

bool eq_is_subscribed(u8 type)
{
	return subscriber(type);
}

static void broadcast(u8 type, u8 *eqe)
{
	post(subscriber(type), type, eqe);
}

void eq_command_finished(unsigned int slot)
{
	u8 eqe[SIZE(eqe)] = {};

	SET(eqe, eqe, event_data.cmd_inter_comp_event.command_completion_vector, BIT(slot));
	broadcast(MLX5_EVENT_TYPE_CODING_COMMAND_INTERFACE_COMPLETION, eqe);
}

void eq_cq_completed(u32 eqn, u32 cqn)
{
	u8 eqe[SIZE(eqe)] = {};

	SET(eqe, eqe, event_data.comp_event.cq_number, cqn);
	post(table_find(&eqs, eqn), MLX5_EVENT_TYPE_CODING_COMPLETION_EVENTS, eqe);
}

void eq_cq_overran(u32 cqn)
{
	u8 eqe[SIZE(eqe)] = {};

	SET(eqe, eqe, event_data.cq_error.cqn, cqn);
	SET(eqe, eqe, event_data.cq_error.syndrome, MLX5_CQ_ERROR_SYNDROME_CQ_OVERRUN);
	broadcast(MLX5_EVENT_TYPE_CODING_CQ_ERROR, eqe);
}

/* Of a QP or an SRQ. */
void eq_queue_event(u8 type, u32 number)
{
	u8 eqe[SIZE(eqe)] = {};

	SET(eqe, eqe, event_data.qp_events.qpn_rqn_sqn, number);
	broadcast(type, eqe);
}

static enum command_status create_eq(const struct command *command)
{
	const u8 *eqc = AT(create_eq_in, command->in, eq_context_entry);
	struct eq *eq = g_new0(struct eq, 1);

	pages_init(&eq->pages, command, AT(create_eq_in, command->in, pas),
		   GET(eqc, eqc, log_page_size), GET(eqc, eqc, page_offset));
	eq->log_size = GET(eqc, eqc, log_eq_size);
	eq->vector = GET(eqc, eqc, intr);
	eq->subscribed = GET(create_eq_in, command->in, event_bitmask[0]);
	return answer_with_number(command, table_add(&eqs, eq));
}

static enum command_status destroy_eq(const struct command *command)
{
	return table_remove(&eqs, GET(destroy_eq_in, command->in, eq_number));
}

ADD_COMMANDS(HANDLER(CREATE_EQ, create_eq),
	     HANDLER(DESTROY_EQ, destroy_eq));
