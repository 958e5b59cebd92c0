// SPDX-License-Identifier: GPL-2.0
/* A CQ's row. Documentation/stats.md explains each field. */
#include "cq.h"
#include "fields.h"
#include "moderate/moderate.h"
#include "moderate/stats.h"

static const char *const poll_ctx_names[] = {
	[IB_POLL_SOFTIRQ] = "SOFTIRQ",
	[IB_POLL_WORKQUEUE] = "WORKQUEUE",
	[IB_POLL_UNBOUND_WORKQUEUE] = "UNBOUND_WORKQUEUE",
	[IB_POLL_DIRECT] = "DIRECT",
};

/* Return: NULL if we cannot know. */
const char *ib_dim_cq_state_name(struct ib_cq *ibcq)
{
	if (ib_dim_cq_why_left_alone(ibcq))
		return NULL;
	if (ib_dim_moderation_status(to_mcq(ib_dim_cq_find(ibcq))).held)
		return "held";
	return ib_dim_cq_poller_busy(ibcq) ? "polling" : "armed";
}

static void describe_identity(struct ib_cq *ibcq, const struct ib_dim_cq *cq,
			      struct ib_dim_row *row)
{
	ib_dim_row_text(row, "dev", ibcq->device->name);
	ib_dim_row_number(row, "cqn", ibcq->res.id);
	if (!rdma_is_kernel_res(&ibcq->res))
		ib_dim_describe_process(&ibcq->res, row);
	else if (ibcq->shared && cq && cq->owners[0])
		ib_dim_row_text(row, "comm", cq->owners);
	else
		ib_dim_row_text(row, "comm", ibcq->res.kern_name);
	ib_dim_row_number(row, "cqe", ibcq->cqe);
	ib_dim_row_number(row, "users", atomic_read(&ibcq->usecnt));

	/* Only ib_alloc_cq() notes these two. */
	if (ibcq->wc) {
		ib_dim_row_name(row, "poll-ctx", poll_ctx_names,
				ARRAY_SIZE(poll_ctx_names), ibcq->poll_ctx);
		ib_dim_row_number(row, "vector", ibcq->comp_vector);
	} else {
		ib_dim_row_unknown(row, "poll-ctx");
		ib_dim_row_unknown(row, "vector");
	}
}

/* @mcq is NULL for a CQ that has no record yet. */
static void describe_counters(const struct ib_dim_moderated_cq *mcq, struct ib_dim_row *row)
{
	struct ib_dim_moderation_status status = ib_dim_moderation_status(mcq);

	ib_dim_row_text(row, "held-by", status.in_hardware ? "hardware" : "software");
	ib_dim_row_number(row, "hold-usecs", DIV_ROUND_UP(status.hold_ns, NSEC_PER_USEC));
	ib_dim_row_number(row, "longest-hold-usecs",
			  div_u64(status.longest_hold_ns, NSEC_PER_USEC));
	ib_dim_describe_stats(mcq ? ib_dim_stats_of_cq(mcq) : (struct ib_dim_stats) {}, row);
}

/* The caller keeps @ibcq alive. */
void ib_dim_describe_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq,
			struct ib_dim_row *row)
{
	const char *left_alone = ib_dim_cq_why_left_alone(ibcq);
	struct ib_dim_cq *cq = ib_dim_cq_find(ibcq);
	struct ib_dim_settings settings;

	describe_identity(ibcq, cq, row);
	if (!left_alone && atomic_read(&ibcq->usecnt) && !(cq && ib_dim_is_attached(to_mcq(cq))))
		left_alone = "qps-unrecorded";
	if (left_alone) {
		ib_dim_row_text(row, "unmanaged", left_alone);
		return;
	}

	settings = ib_dim_effective_settings(to_mdev(dev), to_mcq(cq));
	ib_dim_describe_settings(&settings, false, row);
	ib_dim_row_text(row, "state", ib_dim_cq_state_name(ibcq));
	describe_counters(to_mcq(cq), row);
}
