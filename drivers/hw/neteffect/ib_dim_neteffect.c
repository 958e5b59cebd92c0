// SPDX-License-Identifier: GPL-2.0
/*
 * NetEffect's iWARP adapters (iw_nes) and their successors (irdma). Neither
 * driver has modify_cq, so the core moderates them in software.
 */
#include <rdma/ib_dim_vendor.h>

#define NES_OPT_NO_MODERATION 0x100

static unsigned int nes_drv_opt;
module_param(nes_drv_opt, uint, 0444);
MODULE_PARM_DESC(nes_drv_opt, "As iw_nes's: 0x100 turns moderation off; other bits are ignored (0)");

static const struct ib_dim_generation generations[] = {
	{ 0x0100, 0x0100, "NE020" },
	{ 0x0110, 0x0110, "NE020-KR" },
	{ 0x0dda, 0x0dda, "X722" },
	{ 0x37ce, 0x37d3, "X722" },
	{ 0x1591, 0x1593, "E810" },
	{ 0x1599, 0x159b, "E810" },
	{ 0x1888, 0x1888, "E822" },
	{ 0x1890, 0x189a, "E822" },
	{ 0x124c, 0x124f, "E823" },
	{ 0x151d, 0x151d, "E823" },
	{ 0x188a, 0x188e, "E823" },
	{ 0x579c, 0x579f, "E825" },
	{ 0x12d1, 0x12de, "E830" },
	{}
};

static bool neteffect_forbids_moderation(struct ib_device *ibdev)
{
	return nes_drv_opt & NES_OPT_NO_MODERATION;
}

static void neteffect_describe_dev(struct ib_device *ibdev, struct ib_dim_fields *out)
{
	char bits[sizeof("0xffffffff")];

	snprintf(bits, sizeof(bits), "0x%x", nes_drv_opt);
	out->text(out, "nes-drv-opt", bits);
	if (neteffect_forbids_moderation(ibdev))
		out->text(out, "moderation-off-by", "nes_drv_opt");
}

static const struct ib_dim_vendor neteffect = {
	.name = "neteffect",
	.generations = generations,
	.forbids_moderation = neteffect_forbids_moderation,
	.describe_dev = neteffect_describe_dev,
};
MODULE_IB_DIM_VENDOR(neteffect, RDMA_DRIVER_NES, 8);
MODULE_IB_DIM_VENDOR(neteffect, RDMA_DRIVER_IRDMA, 9);

MODULE_DESCRIPTION("ib_dim back end for NetEffect (iw_nes) and irdma");
MODULE_LICENSE("GPL");
