// SPDX-License-Identifier: GPL-2.0
/* The commands and registers that describe the port. Its link is always up. */
#include "mlx5/vport.h"

#include "mlx5/command.h"
#include "transport/port.h"

enum { REG_PMTU = 0x5003, REG_PTYS = 0x5004, REG_PAOS = 0x5006 };

#define PROTO_100GBASE_CR4 BIT(20)
#define PORT_UP 1
#define MAX_MTU_BYTES 10000
#define DEFAULT_MTU_BYTES 1522
#define ROCE_VERSION_1 0
#define ROCE_L3_TYPE_IPV4 0

static u8 context[SIZE(nic_vport_context)];

void vport_reset(unsigned int side)
{
	/* Locally administered. */
	const u8 mac[MAC_BYTES] = { 0x02, 0, 0, 0, 0, 1 + side };
	u64 guid = 0x020000fffe000001 + side;

	port = (struct port) { .mtu_bytes = DEFAULT_MTU_BYTES };
	memset(context, 0, sizeof(context));
	SET(nic_vport_context, context, system_image_guid, guid);
	SET(nic_vport_context, context, port_guid, guid);
	SET(nic_vport_context, context, node_guid, guid);
	memcpy(AT(nic_vport_context, context, permanent_address.mac_addr_47_32), mac, sizeof(mac));
}

static enum command_status query_context(const struct command *command)
{
	memcpy(AT(query_nic_vport_context_out, command->out, nic_vport_context), context,
	       sizeof(context));
	return STATUS_OK;
}

static enum command_status modify_context(const struct command *command)
{
	const u8 *select = AT(modify_nic_vport_context_in, command->in, field_select);
	const u8 *wanted = AT(modify_nic_vport_context_in, command->in, nic_vport_context);

	if (GET(modify_nic_vport_field_select, select, mtu))
		SET(nic_vport_context, context, mtu, GET(nic_vport_context, wanted, mtu));
	if (GET(modify_nic_vport_field_select, select, roce_en))
		SET(nic_vport_context, context, roce_en, GET(nic_vport_context, wanted, roce_en));
	return STATUS_OK;
}

static enum command_status query_state(const struct command *command)
{
	SET(query_vport_state_out, command->out, admin_state, PORT_UP);
	SET(query_vport_state_out, command->out, state, PORT_UP);
	return STATUS_OK;
}

/* rdma_cm wants the default partition even on RoCE. */
static enum command_status query_pkey(const struct command *command)
{
	if (!GET(query_hca_vport_pkey_in, command->in, pkey_index))
		SET(query_hca_vport_pkey_out, command->out, pkey[0].pkey, 0xffff);
	return STATUS_OK;
}

static enum command_status set_roce_address(const struct command *command)
{
	const u8 *layout = AT(set_roce_address_in, command->in, roce_address);
	u32 index = GET(set_roce_address_in, command->in, roce_address_index);
	struct address *address = &port.addresses[index % NR_ADDRESSES];

	if (index >= NR_ADDRESSES)
		return STATUS_BAD_PARAM_ERR;
	memcpy(&address->gid, AT(roce_addr_layout, layout, source_l3_address),
	       sizeof(address->gid));
	memcpy(address->mac, AT(roce_addr_layout, layout, source_mac_47_32), MAC_BYTES);
	if (GET(roce_addr_layout, layout, roce_version) == ROCE_VERSION_1)
		address->network = NETWORK_ROCE_V1;
	else if (GET(roce_addr_layout, layout, roce_l3_type) == ROCE_L3_TYPE_IPV4)
		address->network = NETWORK_IPV4;
	else
		address->network = NETWORK_IPV6;
	return STATUS_OK;
}

/* Any other register reads as zeros. */
static enum command_status access_reg(const struct command *command)
{
	bool write = GET(access_register_in, command->in, op_mod) ==
		     MLX5_ACCESS_REGISTER_IN_OP_MOD_WRITE;
	u8 *out = AT(access_register_out, command->out, register_data);

	switch (GET(access_register_in, command->in, register_id)) {
	case REG_PMTU:
		if (write)
			port.mtu_bytes = GET(pmtu_reg, AT(access_register_in, command->in,
							  register_data), admin_mtu);
		SET(pmtu_reg, out, max_mtu, MAX_MTU_BYTES);
		SET(pmtu_reg, out, admin_mtu, port.mtu_bytes);
		SET(pmtu_reg, out, oper_mtu, port.mtu_bytes);
		break;
	case REG_PTYS:
		SET(ptys_reg, out, eth_proto_capability, PROTO_100GBASE_CR4);
		SET(ptys_reg, out, eth_proto_admin, PROTO_100GBASE_CR4);
		SET(ptys_reg, out, eth_proto_oper, PROTO_100GBASE_CR4);
		break;
	case REG_PAOS:
		SET(paos_reg, out, admin_status, PORT_UP);
		SET(paos_reg, out, oper_status, PORT_UP);
		break;
	}
	return STATUS_OK;
}

/* Every set of counters is the whole port's. */
static enum command_status query_q_counter(const struct command *command)
{
#define REPORT(name) SET(query_q_counter_out, command->out, name, port.counters.name)
	REPORT(out_of_buffer);
	REPORT(out_of_sequence);
	REPORT(duplicate_request);
	REPORT(rnr_nak_retry_err);
	REPORT(packet_seq_err);
	REPORT(implied_nak_seq_err);
	REPORT(local_ack_timeout_err);
	return STATUS_OK;
}

ADD_COMMANDS(HANDLER(QUERY_NIC_VPORT_CONTEXT, query_context),
	     HANDLER(MODIFY_NIC_VPORT_CONTEXT, modify_context),
	     HANDLER(QUERY_VPORT_STATE, query_state),
	     HANDLER(QUERY_HCA_VPORT_PKEY, query_pkey),
	     HANDLER(SET_ROCE_ADDRESS, set_roce_address),
	     HANDLER(ACCESS_REG, access_reg),
	     HANDLER(QUERY_Q_COUNTER, query_q_counter),
	     HANDLER(QUERY_VPORT_COUNTER, NULL),
	     HANDLER(MAD_IFC, NULL));
