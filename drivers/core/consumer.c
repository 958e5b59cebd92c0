// SPDX-License-Identifier: GPL-2.0
/* The interface of include/rdma/ib_dim.h. */
#include <linux/export.h>
#include <rdma/ib_dim.h>

#include "hook/track.h"
#include "moderate/moderate.h"

static int configure(struct ib_cq *ibcq, const struct ib_dim_settings *own)
{
	struct ib_dim_dev *dev = ib_dim_dev_get(ibcq->device);
	struct ib_dim_cq *cq;

	if (!dev)
		return 0;
	mutex_lock(&dev->lock);
	cq = ib_dim_track_cq(dev, ibcq);
	if (cq)
		ib_dim_moderate_configure_cq(to_mcq(cq), own);
	mutex_unlock(&dev->lock);
	ib_dim_dev_put(dev);
	return cq ? 0 : -ENOMEM;
}

struct ib_cq *__ib_dim_alloc_cq(struct ib_device *ibdev, void *private,
				int nr_cqe, int comp_vector,
				enum ib_poll_context poll_ctx,
				const struct ib_dim_cq_attr *attr,
				const char *caller)
{
	const struct ib_dim_setting *invalid;
	struct ib_dim_settings own = {};
	struct ib_cq *ibcq;
	int err;

	if (attr) {
		own.policy = attr->policy;
		own.max_usecs = attr->max_usecs;
		own.usecs = attr->usecs;
		own.count = attr->count;
	}
	invalid = ib_dim_settings_first_invalid(&own);
	if (invalid) {
		pr_err("%s: a CQ's %s must be %s\n", caller, invalid->key,
		       invalid->range);
		return ERR_PTR(-EINVAL);
	}
	if (poll_ctx == IB_POLL_DIRECT) {
		pr_err("%s: a directly polled CQ has no events to moderate\n",
		       caller);
		return ERR_PTR(-EINVAL);
	}

	ibcq = __ib_alloc_cq(ibdev, private, nr_cqe, comp_vector, poll_ctx,
			     caller);
	if (IS_ERR(ibcq))
		return ibcq;
	err = configure(ibcq, &own);
	if (err) {
		ib_free_cq(ibcq);
		return ERR_PTR(err);
	}
	return ibcq;
}
EXPORT_SYMBOL_GPL(__ib_dim_alloc_cq);
