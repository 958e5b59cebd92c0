// SPDX-License-Identifier: GPL-2.0
/*
 * Connect-IB, ConnectX-4 and later, and BlueField: the mlx5 driver's devices.
 * The core learns their moderation limits from cq_caps, as for any adapter.
 */
#include <rdma/ib_dim_vendor.h>

/* 0x101e is the virtual function of every generation from ConnectX-6 Dx on. */
static const struct ib_dim_generation generations[] = {
	{ 0x1011, 0x1012, "Connect-IB" },
	{ 0x1013, 0x1014, "ConnectX-4" },
	{ 0x1015, 0x1016, "ConnectX-4-Lx" },
	{ 0x1017, 0x1018, "ConnectX-5" },
	{ 0x1019, 0x101a, "ConnectX-5-Ex" },
	{ 0x101b, 0x101c, "ConnectX-6" },
	{ 0x101d, 0x101d, "ConnectX-6-Dx" },
	{ 0x101f, 0x101f, "ConnectX-6-Lx" },
	{ 0x1021, 0x1021, "ConnectX-7" },
	{ 0x1023, 0x1023, "ConnectX-8" },
	{ 0x1025, 0x1025, "ConnectX-9" },
	{ 0x1027, 0x1027, "ConnectX-10" },
	{ 0x2101, 0x2101, "ConnectX-10" },
	{ 0xa2d2, 0xa2d3, "BlueField" },
	{ 0xa2d6, 0xa2d6, "BlueField-2" },
	{ 0xa2dc, 0xa2dc, "BlueField-3" },
	{ 0xa2df, 0xa2df, "BlueField-4" },
	{}
};

static void connectx_describe_dev(struct ib_device *ibdev, struct ib_dim_fields *out)
{
	/* mlx5_ib leaves a CQ's period mode at zero, and has no way to change it. */
	if (ibdev->attrs.cq_caps.max_cq_moderation_period)
		out->text(out, "hw-period-from", "event");
}

static const struct ib_dim_vendor connectx = {
	.name = "connectx",
	.generations = generations,
	.queries_transport = true,
	.describe_dev = connectx_describe_dev,
};
MODULE_IB_DIM_VENDOR(connectx, RDMA_DRIVER_MLX5, 1);

MODULE_DESCRIPTION("ib_dim back end for ConnectX-4 and later (mlx5)");
MODULE_LICENSE("GPL");
