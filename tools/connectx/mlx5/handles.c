// SPDX-License-Identifier: GPL-2.0
/* Objects of which the model needs nothing but a number. */
#include "mlx5/device.h"
#include "mlx5/object.h"

/* The first pages of the BAR hold the registers and the MSI-X table. */
static struct table uars = { .first = 4, .limit = BAR_BYTES / UAR_BYTES, .destroy = g_free };
static struct table q_counters = { .first = 1, .limit = 256, .destroy = g_free };
static struct table others = { .first = 1, .limit = BIT(24), .destroy = g_free };

static struct table *table_for(const struct command *command)
{
	switch (command->opcode) {
	case MLX5_CMD_OP_ALLOC_UAR:
	case MLX5_CMD_OP_DEALLOC_UAR:
		return &uars;
	case MLX5_CMD_OP_ALLOC_Q_COUNTER:
	case MLX5_CMD_OP_DEALLOC_Q_COUNTER:
		return &q_counters;
	default:
		return &others;
	}
}

static enum command_status allocate(const struct command *command)
{
	return answer_with_number(command, table_add(table_for(command), g_malloc(1)));
}

static enum command_status release(const struct command *command)
{
	return table_remove(table_for(command), GET(dealloc_pd_in, command->in, pd));
}

static enum command_status destroy_flow_table(const struct command *command)
{
	return table_remove(&others, GET(destroy_flow_table_in, command->in, table_id));
}

static enum command_status destroy_flow_group(const struct command *command)
{
	return table_remove(&others, GET(destroy_flow_group_in, command->in, group_id));
}

ADD_COMMANDS(HANDLER(ALLOC_UAR, allocate),
	     HANDLER(DEALLOC_UAR, release),
	     HANDLER(ALLOC_PD, allocate),
	     HANDLER(DEALLOC_PD, release),
	     HANDLER(ALLOC_Q_COUNTER, allocate),
	     HANDLER(DEALLOC_Q_COUNTER, release),
	     HANDLER(ALLOC_TRANSPORT_DOMAIN, allocate),
	     HANDLER(DEALLOC_TRANSPORT_DOMAIN, release),
	     HANDLER(ALLOC_XRCD, allocate),
	     HANDLER(DEALLOC_XRCD, release),
	     HANDLER(CREATE_XRC_SRQ, allocate),
	     HANDLER(DESTROY_XRC_SRQ, release),
	     HANDLER(CREATE_TIS, allocate),
	     HANDLER(DESTROY_TIS, release),
	     HANDLER(CREATE_TIR, allocate),
	     HANDLER(DESTROY_TIR, release),
	     HANDLER(MODIFY_TIR, NULL),
	     HANDLER(CREATE_RQT, allocate),
	     HANDLER(DESTROY_RQT, release),
	     HANDLER(MODIFY_RQT, NULL),
	     HANDLER(CREATE_FLOW_TABLE, allocate),
	     HANDLER(DESTROY_FLOW_TABLE, destroy_flow_table),
	     HANDLER(CREATE_FLOW_GROUP, allocate),
	     HANDLER(DESTROY_FLOW_GROUP, destroy_flow_group),
	     HANDLER(SET_FLOW_TABLE_ENTRY, NULL),
	     HANDLER(DELETE_FLOW_TABLE_ENTRY, NULL));
