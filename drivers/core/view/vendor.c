// SPDX-License-Identifier: GPL-2.0
/* What a back end adds to the views. Documentation/adapters.md has the fields. */
#include <linux/debugfs.h>

#include "object/restrack.h"
#include "vendor.h"

struct row_writer {
	struct ib_dim_fields fields;
	struct ib_dim_row *row;
};

static void write_number(struct ib_dim_fields *out, const char *key, u64 number)
{
	ib_dim_row_number(container_of(out, struct row_writer, fields)->row, key,
			  number);
}

static void write_text(struct ib_dim_fields *out, const char *key, const char *text)
{
	ib_dim_row_text(container_of(out, struct row_writer, fields)->row, key,
			text);
}

static const char *generation_name(const struct ib_dim_generation *generation,
				   u32 part_id)
{
	for (; generation->name; generation++)
		if (part_id >= generation->first_id && part_id <= generation->last_id)
			break;
	return generation->name;
}

void ib_dim_vendor_describe_dev(struct ib_dim_dev *dev, struct ib_dim_row *row)
{
	struct row_writer writer = { { write_number, write_text }, row };
	const struct ib_device_attr *attrs = &dev->ibdev->attrs;
	const struct ib_dim_vendor *vendor = dev->vendor;

	lockdep_assert_held(&dev->lock);

	if (vendor->generations)
		ib_dim_row_text(row, "generation",
				generation_name(vendor->generations,
						attrs->vendor_part_id));
	ib_dim_row_number(row, "hw-max-usecs",
			  attrs->cq_caps.max_cq_moderation_period);
	ib_dim_row_number(row, "hw-max-count",
			  attrs->cq_caps.max_cq_moderation_count);
	if (vendor->describe_dev)
		vendor->describe_dev(dev->ibdev, &writer.fields);
}

static void describe_transport(enum ib_qp_type type, const struct ib_qp_attr *attr,
			       struct ib_dim_row *row)
{
	if (attr->qp_state == IB_QPS_RESET ||
	    (type != IB_QPT_RC && type != IB_QPT_UC))
		return;
	ib_dim_row_number(row, "sq-psn", attr->sq_psn);
	ib_dim_row_number(row, "rq-psn", attr->rq_psn);
	if (type != IB_QPT_RC)
		return;
	ib_dim_row_number(row, "timeout", attr->timeout);
	ib_dim_row_number(row, "retry-cnt", attr->retry_cnt);
	ib_dim_row_number(row, "rnr-retry", attr->rnr_retry);
	ib_dim_row_number(row, "min-rnr-timer", attr->min_rnr_timer);
}

/* @attr is NULL if the adapter could not be asked. */
void ib_dim_vendor_describe_qp(struct ib_dim_dev *dev, struct ib_qp *ibqp,
			       const struct ib_qp_attr *attr,
			       struct ib_dim_row *row)
{
	struct row_writer writer = { { write_number, write_text }, row };

	lockdep_assert_held(&dev->lock);

	if (attr && dev->vendor->queries_transport)
		describe_transport(ibqp->qp_type, attr, row);
	if (dev->vendor->describe_qp)
		dev->vendor->describe_qp(ibqp, attr, &writer.fields);
}

static void *qp_file_start(struct seq_file *seq, loff_t *pos)
{
	struct ib_dim_dev *dev = seq->private;
	struct rdma_restrack_entry *res;
	unsigned long id = *pos;

	res = ib_dim_restrack_next(dev->ibdev, RDMA_RESTRACK_QP, &id);
	if (res)
		*pos = id;
	return res;
}

static void qp_file_stop(struct seq_file *seq, void *res)
{
	if (res)
		rdma_restrack_put(res);
}

static void *qp_file_next(struct seq_file *seq, void *res, loff_t *pos)
{
	qp_file_stop(seq, res);
	++*pos;
	return qp_file_start(seq, pos);
}

/* The file is removed before its back end is unbound. */
static int qp_file_show(struct seq_file *seq, void *res)
{
	struct ib_dim_dev *dev = seq->private;

	dev->vendor->show_qp(container_of(res, struct ib_qp, res), seq);
	return 0;
}

static const struct seq_operations qp_file_sops = {
	.start = qp_file_start,
	.next = qp_file_next,
	.stop = qp_file_stop,
	.show = qp_file_show,
};
DEFINE_SEQ_ATTRIBUTE(qp_file);

struct dentry *ib_dim_vendor_create_qp_file(struct ib_dim_dev *dev, struct dentry *dir)
{
	return debugfs_create_file(dev->vendor->qp_file, 0400, dir, dev, &qp_file_fops);
}
