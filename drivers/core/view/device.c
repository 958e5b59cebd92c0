// SPDX-License-Identifier: GPL-2.0
/* A device's row. Documentation/admin.md explains each field. */
#include <linux/string_helpers.h>

#include "device.h"
#include "fields.h"
#include "health/recorder.h"
#include "health/watchdog.h"
#include "moderate/moderate.h"
#include "moderate/stats.h"
#include "vendor.h"

static void describe_population(struct ib_dim_dev *dev, struct ib_dim_row *row)
{
	unsigned int cqs = 0, qps = 0, stalled = 0;
	struct ib_dim_cq *cq;
	struct ib_dim_qp *qp;

	list_for_each_entry(cq, &dev->cqs, dev_node)
		cqs += ib_dim_is_attached(to_mcq(cq));
	list_for_each_entry(qp, &dev->qps, dev_node) {
		qps++;
		stalled += !!ib_dim_stall_reason(qp);
	}
	ib_dim_row_number(row, "managed-cqs", cqs);
	ib_dim_row_number(row, "watched-qps", qps);
	ib_dim_row_number(row, "stalled-qps", stalled);
	ib_dim_row_number(row, "qp-events", ib_dim_recorder_count(dev));
}

void ib_dim_describe_dev(struct ib_dim_dev *dev, struct ib_dim_row *row)
{
	lockdep_assert_held(&dev->lock);

	ib_dim_row_text(row, "dev", dev->ibdev->name);
	ib_dim_row_text(row, "backend", dev->vendor->name);
	ib_dim_row_text(row, "adaptive-moderation",
			str_on_off(dev->ibdev->use_cq_dim));
	ib_dim_describe_settings(ib_dim_dev_settings(dev), true, row);
	ib_dim_row_text(row, "precise-timers", str_on_off(ib_dim_timers_are_precise()));
	describe_population(dev, row);
	ib_dim_describe_stats(ib_dim_stats_of_dev(to_mdev(dev)), row);
	ib_dim_vendor_describe_dev(dev, row);
}
