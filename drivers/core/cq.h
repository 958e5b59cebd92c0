/* SPDX-License-Identifier: GPL-2.0 */
/* The record of a kernel CQ. device.h has the rules. */
#ifndef IB_DIM_CQ_H
#define IB_DIM_CQ_H

#include <linux/dim.h>

#include "device.h"
#include "hardware.h"
#include "hold.h"
#include "idle.h"
#include "policy.h"
#include "submitters.h"

#define IB_DIM_OWNERS_LEN 48

struct ib_dim_cq {
	struct ib_dim_entry entry;
	struct ib_dim_dev *dev;
	struct ib_cq *ibcq;
	ib_comp_handler schedule_poller;	/* ib_core's handler */
	struct dim *kernel_dim;			/* and its DIM, or NULL */

	/* The data path's, with no lock. */
	struct ib_dim_counters counters;
	u64 polls;
	u64 report_at;		/* the completion count that is next worth a sample */
	u64 roused_report_at;	/* the same, should something happen first */
	struct ib_dim_submitters submitters;
	bool probed;		/* the watchdog, and no event, started this poll */
	u32 recoveries;

	spinlock_t lock;	/* see device.h */
	bool attached;		/* a managed CQ with a QP; written under both locks */
	bool hide_kernel_dim;	/* at the poller's next arm */
	struct ib_dim_settings settings;	/* in force; written under both locks */
	struct ib_dim_idle_meter idle;
	struct ib_dim_policy_state policy;
	struct ib_dim_decision decision;
	struct ib_dim_hold hold;
	struct ib_dim_hardware hw;

	/* The rest is under dev->lock. */
	const char *left_alone;		/* why, or NULL for a managed CQ */
	struct ib_dim_settings own;
	struct ib_dim_stats baseline;
	unsigned int nr_qp_ends;	/* a QP counts once for each of its rings */
	char owners[IB_DIM_OWNERS_LEN];

	/* The watchdog's notes. */
	u64 completions_seen;
	u64 events_seen;
	bool at_rest;
	unsigned long probed_at;
	unsigned long silent_since;

	struct list_head dev_node;
};

static __always_inline struct ib_dim_cq *ib_dim_cq_find(const struct ib_cq *ibcq)
{
	return ib_dim_index_find(&ib_dim_object_index, ibcq);
}

static inline void ib_dim_cq_report_at(struct ib_dim_cq *cq, u64 quiet, u64 roused)
{
	WRITE_ONCE(cq->roused_report_at, roused);
	WRITE_ONCE(cq->report_at, quiet);
}

static __always_inline bool ib_dim_cq_sample_is_due(const struct ib_dim_cq *cq)
{
	return cq->counters.completions >= READ_ONCE(cq->report_at);
}

/* From any context. Losing a race here only puts a sample off. */
static __always_inline void ib_dim_cq_rouse(struct ib_dim_cq *cq)
{
	u64 roused = READ_ONCE(cq->roused_report_at);

	if (roused < READ_ONCE(cq->report_at))
		WRITE_ONCE(cq->report_at, roused);
}

const char *ib_dim_cq_why_left_alone(struct ib_cq *ibcq);
void ib_dim_cq_effective_settings(struct ib_dim_dev *dev,
				  const struct ib_dim_cq *cq,
				  struct ib_dim_settings *settings);
struct ib_dim_cq *ib_dim_cq_record(struct ib_dim_dev *dev, struct ib_cq *ibcq);
void ib_dim_cq_add_qp(struct ib_dim_cq *cq, const char *owner);
void ib_dim_cq_remove_qp(struct ib_dim_cq *cq);
void ib_dim_cq_reconfigure(struct ib_dim_cq *cq);
void ib_dim_cq_destroying(struct ib_dim_dev *dev, struct ib_cq *ibcq);
void ib_dim_cq_disown_all(struct ib_dim_dev *dev);
void ib_dim_cq_free_all(struct ib_dim_dev *dev);

bool ib_dim_cq_round_ended(struct ib_dim_cq *cq);
int ib_dim_cq_arm_failed(struct ib_dim_cq *cq, int err);
bool ib_dim_cq_poller_busy(struct ib_cq *ibcq);

#endif /* IB_DIM_CQ_H */
