// SPDX-License-Identifier: GPL-2.0
/* Hermon, that is ConnectX-1 to -3: the mlx4 driver's devices. */
#include <rdma/ib_dim_vendor.h>
#include <hermon_profile.h>

/* The last entry takes the ids in its range that the others leave. */
static const struct ib_dim_generation generations[] = {
	{ 0x1002, 0x1002, "ConnectX-2" },
	{ 0x676e, 0x676e, "ConnectX-2" },
	{ 0x1007, 0x1007, "ConnectX-3-Pro" },
	{ 0x1003, 0x1010, "ConnectX-3" },
	{ 0x6340, 0x6764, "ConnectX" },
	{}
};

/* mlx4 reports each table less its reserved entries, so the sizes round up. */
static void hermon_describe_dev(struct ib_device *ibdev, struct ib_dim_fields *out)
{
	const struct ib_device_attr *attrs = &ibdev->attrs;
	u32 desc_bytes = hermon_desc_bytes(attrs->max_send_sge,
					   HERMON_MAX_SQ_DESC_BYTES);

	out->number(out, "log-num-qp", order_base_2(attrs->max_qp));
	out->number(out, "log-num-cq", order_base_2(attrs->max_cq));
	out->number(out, "log-num-srq", order_base_2(attrs->max_srq));
	out->number(out, "wqe-max-sgl", attrs->max_send_sge);
	out->number(out, "srq-max-sgl", attrs->max_srq_sge);
	out->number(out, "desc-bytes", desc_bytes);
	out->number(out, "real-max-sgl", hermon_real_max_sgl(desc_bytes));
}

/*
 * mlx4 answers a query with all the SGEs that fit the stride, even past the
 * device's limit, and with none for a send queue that user space laid out.
 */
static void hermon_describe_qp(struct ib_qp *ibqp, const struct ib_qp_attr *attr,
			       struct ib_dim_fields *out)
{
	u32 sges = attr ? attr->cap.max_send_sge : 0;

	if (sges && ibqp->qp_type == IB_QPT_RC)
		out->number(out, "sq-stride-bytes", hermon_rc_stride_bytes(sges));
	else
		out->text(out, "sq-stride-bytes", NULL);

	if (sges)
		out->number(out, "sq-sges",
			    min_t(u32, sges, ibqp->device->attrs.max_send_sge));
	else
		out->text(out, "sq-sges", NULL);
}

static const struct ib_dim_vendor hermon = {
	.name = "hermon",
	.generations = generations,
	.queries_transport = true,
	.describe_dev = hermon_describe_dev,
	.describe_qp = hermon_describe_qp,
};
MODULE_IB_DIM_VENDOR(hermon, RDMA_DRIVER_MLX4, 2);

MODULE_DESCRIPTION("ib_dim back end for Hermon, ConnectX-1 to -3 (mlx4)");
MODULE_LICENSE("GPL");
