// SPDX-License-Identifier: GPL-2.0
/* The adapters that hcasim can pass for. */
#include <linux/export.h>

#include "adapter.h"
#include "hermon_profile.h"

/* As vendor_id, some drivers report an IEEE OUI and others a PCI vendor. */
#define MELLANOX_OUI 0x02c9
#define INTEL_OPA_OUI 0x1175
#define NETEFFECT_PCI_VENDOR 0x1678

#define MAX_RECV_SGE 32

#define COMMON_DEFAULTS(id)		\
	.family = (id),			\
	.link_latency_ns = 3000,	\
	.link_rate_mbps = 100000,	\
	.nes_drv_opt = 0x500,		\
	.log_num_qp = 18,		\
	.log_num_cq = 18,		\
	.log_num_srq = 16

static int hermon_check(const char *name, const struct hcasim_settings *set)
{
	u32 max_sgl = hermon_real_max_sgl(HERMON_MAX_SQ_DESC_BYTES);

	if (set->wqe_max_sgl > max_sgl) {
		pr_err("%s: wqe_max_sgl must be from 1 to %u to fit a descriptor of %u bytes\n",
		       name, max_sgl, HERMON_MAX_SQ_DESC_BYTES);
		return -EINVAL;
	}
	if (set->srq_max_sgl > HERMON_MAX_SRQ_SGL) {
		pr_err("%s: srq_max_sgl must be from 1 to %u on this family\n",
		       name, HERMON_MAX_SRQ_SGL);
		return -EINVAL;
	}
	return 0;
}

static int hfi1_check(const char *name, const struct hcasim_settings *set)
{
	if (set->moderation == HCASIM_MODERATION_NONE &&
	    set->arming == HCASIM_ARMING_REPORT &&
	    set->event_context == HCASIM_CONTEXT_WORKQUEUE && !set->pre_destroy_cq)
		return 0;
	pr_err("%s: moderation, arming, event_context and pre_destroy_cq must keep their defaults, since rdmavt owns the CQs\n",
	       name);
	return -EINVAL;
}

const char *const hcasim_family_names[HCASIM_NR_FAMILIES + 1] = {
	[HCASIM_GENERIC] = "generic",
	[HCASIM_CONNECTX] = "connectx",
	[HCASIM_HERMON] = "hermon",
	[HCASIM_NETEFFECT] = "neteffect",
	[HCASIM_HFI1] = "hfi1",
};

const struct hcasim_family hcasim_families[HCASIM_NR_FAMILIES] = {
	[HCASIM_GENERIC] = {
		.driver_id = RDMA_DRIVER_UNKNOWN,
		.max_cq_usecs = U16_MAX,
		.max_qp_wr = 32768,
		.defaults = {
			COMMON_DEFAULTS(HCASIM_GENERIC),
			.moderation = HCASIM_MODERATION_FROM_EVENT,
			.modify_cq_usecs = 20,
			.wqe_max_sgl = 16,
			.srq_max_sgl = 16,
		},
	},
	[HCASIM_CONNECTX] = {
		.driver_id = RDMA_DRIVER_MLX5,
		.vendor_id = MELLANOX_OUI,
		.roce = true,
		.max_cq_usecs = 4095,
		.max_qp_wr = 32768,
		.defaults = {
			COMMON_DEFAULTS(HCASIM_CONNECTX),
			.part_id = 0x1017,	/* ConnectX-5 */
			.moderation = HCASIM_MODERATION_FROM_EVENT,
			.modify_cq_usecs = 200,
			.use_cq_dim = 1,
			.pre_destroy_cq = 1,
			.wqe_max_sgl = 30,
			.srq_max_sgl = 31,
		},
	},
	[HCASIM_HERMON] = {
		.driver_id = RDMA_DRIVER_MLX4,
		.vendor_id = MELLANOX_OUI,
		.roce = true,
		.max_cq_usecs = U16_MAX,
		.gsi_has_twin = true,
		.max_qp_wr = 16351,
		.check = hermon_check,
		.grant_sges = hermon_rc_granted_sges,
		.defaults = {
			COMMON_DEFAULTS(HCASIM_HERMON),
			.part_id = 0x1003,	/* ConnectX-3 */
			.moderation = HCASIM_MODERATION_FROM_COMPLETION,
			.modify_cq_usecs = 200,
			.wqe_max_sgl = 16,
			.srq_max_sgl = 15,
		},
	},
	[HCASIM_NETEFFECT] = {
		.driver_id = RDMA_DRIVER_NES,
		.vendor_id = NETEFFECT_PCI_VENDOR,
		.one_vector = true,
		.raw_packet = true,
		.no_empty_events = true,
		.max_qp_wr = 32768,
		.defaults = {
			COMMON_DEFAULTS(HCASIM_NETEFFECT),
			.part_id = 0x0100,	/* NE020 */
			.event_context = HCASIM_CONTEXT_TASKLET,
			.wqe_max_sgl = 4,
			.srq_max_sgl = 4,
		},
	},
	[HCASIM_HFI1] = {
		.driver_id = RDMA_DRIVER_HFI1,
		.vendor_id = INTEL_OPA_OUI,
		.rdmavt = true,
		.max_qp_wr = 16383,
		.check = hfi1_check,
		.defaults = {
			COMMON_DEFAULTS(HCASIM_HFI1),
			.part_id = 0x24f0,	/* the discrete adapter */
			.arming = HCASIM_ARMING_REPORT,
			.event_context = HCASIM_CONTEXT_WORKQUEUE,
			.wqe_max_sgl = 32,
			.srq_max_sgl = 32,
		},
	},
};

/* The attributes that follow from the family and the settings alone. */
void hcasim_adapter_describe(const struct hcasim_adapter *adapter,
			     struct ib_device_attr *attr)
{
	const struct hcasim_settings *set = &adapter->settings;
	const struct hcasim_family *family = adapter->family;

	*attr = (struct ib_device_attr) {
		.vendor_id = family->vendor_id,
		.vendor_part_id = set->part_id,
		.device_cap_flags = IB_DEVICE_MEM_MGT_EXTENSIONS,
		.max_mr_size = U64_MAX,
		.max_pd = INT_MAX,
		.max_qp = 1 << set->log_num_qp,
		.max_qp_wr = family->max_qp_wr,
		.max_send_sge = set->wqe_max_sgl,
		.max_recv_sge = min_t(u32, set->wqe_max_sgl, MAX_RECV_SGE),
		.max_sge_rd = set->wqe_max_sgl,
		.max_cq = 1 << set->log_num_cq,
		.max_srq = 1 << set->log_num_srq,
		.max_srq_wr = family->max_qp_wr,
		.max_srq_sge = set->srq_max_sgl,
	};
	if (set->moderation == HCASIM_MODERATION_FROM_EVENT ||
	    set->moderation == HCASIM_MODERATION_FROM_COMPLETION) {
		attr->cq_caps.max_cq_moderation_count = U16_MAX;
		attr->cq_caps.max_cq_moderation_period = family->max_cq_usecs;
	}
}
EXPORT_SYMBOL_GPL(hcasim_adapter_describe);
