/* SPDX-License-Identifier: GPL-2.0 */
/* What the watchdog and the flight recorder keep. object/device.h has the rules. */
#ifndef IB_DIM_HEALTH_STATE_H
#define IB_DIM_HEALTH_STATE_H

#include "moderate/state.h"

#define IB_DIM_RECORDER_ROWS 64

/* Made and read by views; here it is only kept, and freed with kfree(). */
struct ib_dim_row;

struct ib_dim_event {
	const char *name;
	time64_t at;
	struct ib_dim_qp *qp;
	const struct ib_dim_rings_state *rings;	/* at the time, or NULL for now */
};

/* Under dev->lock. */
struct ib_dim_recorder {
	/* Tells whoever listens, and returns the row to keep, or NULL without memory. */
	struct ib_dim_row *(*report)(const struct ib_dim_event *event);
	unsigned long nr_recorded;
	struct ib_dim_row *rows[IB_DIM_RECORDER_ROWS];
};

struct ib_dim_watched_dev {
	struct ib_dim_moderated_dev mdev;
	struct ib_dim_recorder recorder;
	struct delayed_work watchdog;
};

/* Under dev->lock. */
struct ib_dim_watched_cq {
	struct ib_dim_moderated_cq mcq;
	struct ib_dim_activity seen;	/* at the last tick */
	bool at_rest;			/* since the tick before */
	unsigned long silent_since;
};

enum ib_dim_stall {
	IB_DIM_STALL_NONE,
	IB_DIM_STALL_NO_RESPONSE,
	IB_DIM_STALL_POLLER_STUCK,
	IB_DIM_STALL_RECV_STARVED,
	IB_DIM_STALL_NOT_DRAINING,
};

enum ib_dim_failure_stage {
	IB_DIM_FAILURE_NONE,
	IB_DIM_FAILURE_CLAIMED,		/* a poller is filling it in */
	IB_DIM_FAILURE_SEEN,
	IB_DIM_FAILURE_RECORDED,
};

/* The first completion error that was not a flush. */
struct ib_dim_failure {
	atomic_t stage;
	enum ib_wc_status status;
	u32 vendor_err;
	time64_t at;
	struct ib_dim_rings_state rings;	/* just before it */
};

struct ib_dim_watched_qp {
	struct ib_dim_moderated_qp mqp;
	struct ib_dim_failure failure;

	/* The rest is under dev->lock. */
	enum ib_dim_stall stall;
	bool probed;
	u32 progress;
	u64 cq_polls;
	unsigned long waiting_since;
};

static inline struct ib_dim_watched_dev *to_wdev(struct ib_dim_dev *dev)
{
	return container_of(dev, struct ib_dim_watched_dev, mdev.dev);
}

static inline struct ib_dim_watched_cq *to_wcq(struct ib_dim_cq *cq)
{
	return container_of(cq, struct ib_dim_watched_cq, mcq.cq);
}

static inline struct ib_dim_watched_qp *to_wqp(struct ib_dim_qp *qp)
{
	return container_of(qp, struct ib_dim_watched_qp, mqp.qp);
}

#endif /* IB_DIM_HEALTH_STATE_H */
