// SPDX-License-Identifier: GPL-2.0
/* A device's row. Documentation/admin.md explains each field. */
#include <linux/string_helpers.h>

#include "cq.h"
#include "snapshot.h"
#include "vendor.h"
#include "watchdog.h"

static void describe_population(struct ib_dim_dev *dev, struct ib_dim_row *row)
{
	unsigned int cqs = 0, qps = 0, stalled = 0;
	struct ib_dim_cq *cq;
	struct ib_dim_qp *qp;

	list_for_each_entry(cq, &dev->cqs, dev_node)
		cqs += cq->attached;
	list_for_each_entry(qp, &dev->qps, dev_node) {
		qps++;
		stalled += !!ib_dim_stall_reason(qp);
	}
	ib_dim_row_number(row, "managed-cqs", cqs);
	ib_dim_row_number(row, "watched-qps", qps);
	ib_dim_row_number(row, "stalled-qps", stalled);
	ib_dim_row_number(row, "qp-events", dev->recorder.nr_recorded);
}

/* A device's only row has the id 0. */
bool ib_dim_snapshot_next_dev(struct ib_dim_dev *dev, unsigned long *id,
			      struct ib_dim_row *row)
{
	if (*id)
		return false;

	ib_dim_row_clear(row);
	ib_dim_row_text(row, "dev", dev->ibdev->name);
	mutex_lock(&dev->lock);
	ib_dim_row_text(row, "backend", dev->vendor->name);
	ib_dim_row_text(row, "adaptive-moderation",
			str_on_off(dev->ibdev->use_cq_dim));
	ib_dim_describe_settings(&dev->settings, IB_DIM_NR_SETTINGS, row);
	describe_population(dev, row);
	ib_dim_stats_describe_dev(dev, row);
	ib_dim_vendor_describe_dev(dev, row);
	mutex_unlock(&dev->lock);
	return true;
}
