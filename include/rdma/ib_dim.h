/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ib_dim moderates every CQ from ib_alloc_cq() by itself. This header is for
 * consumers that want something other than their device's settings.
 */
#ifndef IB_DIM_H
#define IB_DIM_H

#include <rdma/ib_verbs.h>
#include <uapi/rdma/ib_dim_netlink.h>

/**
 * struct ib_dim_cq_attr - a CQ's own settings; a zero field follows the device
 * @policy: the moderation policy
 * @max_usecs: the longest that any policy may hold a completion, up to 10000
 * @usecs: the period of %IB_DIM_POLICY_FIXED, up to 10000
 * @count: the completion count of %IB_DIM_POLICY_FIXED, up to 65535
 */
struct ib_dim_cq_attr {
	enum ib_dim_policy policy;
	u32 max_usecs;
	u32 usecs;
	u32 count;
};

struct ib_cq *__ib_dim_alloc_cq(struct ib_device *ibdev, void *private,
				int nr_cqe, int comp_vector,
				enum ib_poll_context poll_ctx,
				const struct ib_dim_cq_attr *attr,
				const char *caller);

/**
 * ib_dim_alloc_cq() - allocate a CQ with its own policy or latency limit
 * @ibdev: device to allocate the CQ on
 * @private: the consumer's pointer, kept in &ib_cq.cq_context
 * @nr_cqe: number of entries
 * @comp_vector: completion vector
 * @poll_ctx: where completions are processed; not %IB_POLL_DIRECT
 * @attr: the CQ's settings, or %NULL to follow the device in everything
 *
 * As ib_alloc_cq(); free the CQ with ib_free_cq(). On a device that ib_dim
 * could not take on, the CQ works unmoderated.
 *
 * Context: Process context; may sleep.
 * Return: the CQ; ERR_PTR(-EINVAL) if @attr is out of range or @poll_ctx is
 * %IB_POLL_DIRECT; ERR_PTR(-ENOMEM) if there is no memory to keep @attr; or an
 * error from ib_alloc_cq().
 */
static inline struct ib_cq *ib_dim_alloc_cq(struct ib_device *ibdev,
					    void *private, int nr_cqe,
					    int comp_vector,
					    enum ib_poll_context poll_ctx,
					    const struct ib_dim_cq_attr *attr)
{
	return __ib_dim_alloc_cq(ibdev, private, nr_cqe, comp_vector, poll_ctx,
				 attr, KBUILD_MODNAME);
}

#endif /* IB_DIM_H */
