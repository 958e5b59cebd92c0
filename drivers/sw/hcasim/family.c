// SPDX-License-Identifier: GPL-2.0
/* The adapters that hcasim can pass for. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "adapter.h"
#include "hermon_profile.h"

/* mlx4 and mlx5 report an IEEE OUI where others report a PCI vendor. */
#define MELLANOX_OUI 0x02c9

#define COMMON_DEFAULTS(id)		\
	.family = (id),			\
	.link_latency_ns = 3000,	\
	.link_rate_mbps = 100000,	\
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

const char *const hcasim_family_names[HCASIM_NR_FAMILIES + 1] = {
	[HCASIM_GENERIC] = "generic",
	[HCASIM_CONNECTX] = "connectx",
	[HCASIM_HERMON] = "hermon",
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
};
