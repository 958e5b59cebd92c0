// SPDX-License-Identifier: GPL-2.0
/* Walking a device's objects and events, a row at a time. */
#include <linux/slab.h>

#include "cq.h"
#include "device.h"
#include "health/recorder.h"
#include "object/restrack.h"
#include "qp.h"
#include "snapshot.h"

/* A device's only row has the id 0. */
bool ib_dim_snapshot_next_dev(struct ib_dim_dev *dev, unsigned long *id,
			      struct ib_dim_row *row)
{
	if (*id)
		return false;

	ib_dim_row_clear(row);
	mutex_lock(&dev->lock);
	ib_dim_describe_dev(dev, row);
	mutex_unlock(&dev->lock);
	return true;
}

static bool next_row(struct ib_dim_dev *dev, enum rdma_restrack_type type,
		     unsigned long *id, struct ib_dim_row *row)
{
	struct rdma_restrack_entry *res;

	res = ib_dim_restrack_next(dev->ibdev, type, id);
	if (!res)
		return false;

	ib_dim_row_clear(row);
	mutex_lock(&dev->lock);
	if (type == RDMA_RESTRACK_CQ)
		ib_dim_describe_cq(dev, container_of(res, struct ib_cq, res), row);
	else
		ib_dim_describe_qp(dev, container_of(res, struct ib_qp, res),
				   NULL, row);
	mutex_unlock(&dev->lock);
	rdma_restrack_put(res);
	cond_resched();
	return true;
}

bool ib_dim_snapshot_next_cq(struct ib_dim_dev *dev, unsigned long *id,
			     struct ib_dim_row *row)
{
	return next_row(dev, RDMA_RESTRACK_CQ, id, row);
}

bool ib_dim_snapshot_next_qp(struct ib_dim_dev *dev, unsigned long *id,
			     struct ib_dim_row *row)
{
	return next_row(dev, RDMA_RESTRACK_QP, id, row);
}

bool ib_dim_snapshot_next_event(struct ib_dim_dev *dev, unsigned long *id,
				struct ib_dim_row *row)
{
	const struct ib_dim_row *recorded;

	mutex_lock(&dev->lock);
	recorded = ib_dim_recorder_find(dev, id);
	if (recorded)
		*row = *recorded;
	mutex_unlock(&dev->lock);
	return recorded;
}

/* Return: a row for kfree(), or NULL without memory. */
struct ib_dim_row *ib_dim_snapshot_event(const struct ib_dim_event *event)
{
	struct ib_dim_row *row = kmalloc(sizeof(*row), GFP_KERNEL);

	if (!row)
		return NULL;
	ib_dim_row_clear(row);
	/* A letter straight after %p would be taken for one of its flags. */
	ib_dim_row_printf(row, "time", "%ptT%c", &event->at, 'Z');
	ib_dim_row_text(row, "event", event->name);
	ib_dim_describe_qp(event->qp->dev, event->qp->ibqp, event->rings, row);
	return row;
}
