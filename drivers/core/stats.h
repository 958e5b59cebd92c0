/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_STATS_H
#define IB_DIM_STATS_H

#include <linux/types.h>

struct ib_dim_cq;
struct ib_dim_dev;
struct ib_dim_row;

enum ib_dim_stat {
	IB_DIM_STAT_COMPLETIONS,
	IB_DIM_STAT_EVENTS,
	IB_DIM_STAT_TIMER_POLLS,
	IB_DIM_STAT_POST_POLLS,
	IB_DIM_STAT_HELD_USECS,
	IB_DIM_STAT_HW_COMMANDS,
	IB_DIM_STAT_HW_FAILURES,
	IB_DIM_STAT_RECOVERIES,
	IB_DIM_NR_STATS
};

struct ib_dim_stats {
	u64 of[IB_DIM_NR_STATS];
};

/* All under dev->lock. */
void ib_dim_stats_describe_cq(const struct ib_dim_cq *cq, struct ib_dim_row *row);
void ib_dim_stats_describe_dev(struct ib_dim_dev *dev, struct ib_dim_row *row);
void ib_dim_stats_reset_cq(struct ib_dim_cq *cq);
void ib_dim_stats_reset_dev(struct ib_dim_dev *dev);

#endif /* IB_DIM_STATS_H */
