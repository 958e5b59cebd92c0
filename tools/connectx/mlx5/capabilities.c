// SPDX-License-Identifier: GPL-2.0
/* What the adapter claims to be: a ConnectX-5 with one RoCE port, and little else. */
#include "mlx5/wqe.h"
#include "transport/port.h"

enum { CAP_GENERAL, CAP_ETHERNET_OFFLOADS, CAP_ATOMIC = 3, CAP_ROCE, CAP_FLOW_TABLE = 7 };

#define PORT_TYPE_ETH 1
#define ISSI 1

struct capability {
	u16 group;
	struct field field;
	u32 value;
};

#define GENERAL(name, value) { CAP_GENERAL, BITS(cmd_hca_cap, name), value }
#define ETHERNET(name, value) \
	{ CAP_ETHERNET_OFFLOADS, BITS(per_protocol_networking_offload_caps, name), value }
#define ATOMIC(name, value) { CAP_ATOMIC, BITS(atomic_caps, name), value }
#define ROCE(name, value) { CAP_ROCE, BITS(roce_cap, name), value }
#define STEERING(name, value) \
	{ CAP_FLOW_TABLE, BITS(flow_table_nic_cap, flow_table_properties_nic_receive.name), value }

static const struct capability capabilities[] = {
	GENERAL(port_type, PORT_TYPE_ETH),
	GENERAL(num_ports, 1),
	GENERAL(roce, 1),
	GENERAL(rc, 1),
	GENERAL(uc, 1),
	GENERAL(ud, 1),
	GENERAL(xrc, 1),		/* not carried, but mlx5_ib of 6.1 insists */
	GENERAL(atomic, 1),
	GENERAL(eth_net_offloads, 1),
	GENERAL(nic_flow_table, 1),
	GENERAL(cq_moderation, 1),
	GENERAL(cq_period_start_from_cqe, 1),
	GENERAL(cqe_version, 1),
	GENERAL(umr_fence, MLX5_CAP_UMR_FENCE_NONE),
	GENERAL(out_of_seq_cnt, 1),
	GENERAL(retransmission_q_counters, 1),
	GENERAL(max_qp_cnt, 255),
	GENERAL(log_max_qp, 18),
	GENERAL(log_max_cq, 24),
	GENERAL(log_max_srq, 23),
	GENERAL(log_max_pd, 24),
	GENERAL(log_max_mkey, 24),
	GENERAL(log_max_eq, 6),
	GENERAL(log_max_qp_sz, 15),
	GENERAL(log_max_cq_sz, 22),
	GENERAL(log_max_srq_sz, 15),
	GENERAL(log_max_eq_sz, 22),
	GENERAL(log_max_msg, 30),
	GENERAL(log_max_mrw_sz, 64),
	GENERAL(log_max_klm_list_size, 16),
	GENERAL(log_max_ra_req_qp, 4),
	GENERAL(log_max_ra_res_qp, 4),
	GENERAL(log_max_current_mc_list, 8),
	GENERAL(log_max_current_uc_list, 8),
	GENERAL(max_wqe_sz_sq, LONGEST_SEND_WQE_BYTES),
	GENERAL(max_wqe_sz_rq, LONGEST_RECV_WQE_BYTES),
	GENERAL(log_bf_reg_size, 9),
	GENERAL(log_pg_sz, 12),
	GENERAL(local_ca_ack_delay, 16),
	GENERAL(device_frequency_mhz, 1000),
	GENERAL(device_frequency_khz, 1000000),

	ETHERNET(csum_cap, 1),
	ETHERNET(vlan_cap, 1),
	ETHERNET(max_lso_cap, 18),
	ETHERNET(rss_ind_tbl_cap, 8),
	ETHERNET(self_lb_en_modifiable, 1),

	ATOMIC(atomic_operations, BIT(0) | BIT(1)),	/* compare and swap, fetch and add */
	ATOMIC(atomic_size_qp, sizeof(u64)),
	/* The host's byte order, without which mlx5_ib offers no atomics. */
	ATOMIC(atomic_req_8B_endianness_mode, 1),
	ATOMIC(supported_atomic_req_8B_endianness_mode_1, 1),

	ROCE(roce_version, BIT(2)),
	ROCE(l3_type, BIT(1) | BIT(2)),		/* IPv4 and IPv6 */
	ROCE(roce_address_table_size, NR_ADDRESSES),

	STEERING(ft_support, 1),
	STEERING(max_ft_level, 255),
	STEERING(log_max_ft_size, 16),
};

/* The lowest bit of op_mod asks for the current values, which are also the limits. */
static enum command_status query_hca_cap(const struct command *command)
{
	u16 group = GET(query_hca_cap_in, command->in, op_mod) >> 1;
	const struct capability *cap;

	for (cap = capabilities; cap < capabilities + ARRAY_SIZE(capabilities); cap++)
		if (cap->group == group)
			field_set(AT(query_hca_cap_out, command->out, capability),
				  cap->field, cap->value);
	return STATUS_OK;
}

static enum command_status query_issi(const struct command *command)
{
	SET(query_issi_out, command->out, supported_issi_dw0, BIT(ISSI));
	return STATUS_OK;
}

/* Firmware that keeps its state in the model needs none of the guest's pages. */
ADD_COMMANDS(HANDLER(QUERY_HCA_CAP, query_hca_cap),
	     HANDLER(SET_HCA_CAP, NULL),
	     HANDLER(QUERY_ISSI, query_issi),
	     HANDLER(SET_ISSI, NULL),
	     HANDLER(QUERY_ADAPTER, NULL),
	     HANDLER(ENABLE_HCA, NULL),
	     HANDLER(DISABLE_HCA, NULL),
	     HANDLER(INIT_HCA, NULL),
	     HANDLER(TEARDOWN_HCA, NULL),
	     HANDLER(QUERY_PAGES, NULL),
	     HANDLER(MANAGE_PAGES, NULL));
