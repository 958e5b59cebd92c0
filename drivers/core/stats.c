// SPDX-License-Identifier: GPL-2.0
/*
 * Counters as an admin sees them. The running ones belong to the data path,
 * and policies take their differences, so a reset only moves a baseline.
 */
#include "cq.h"
#include "row.h"

static const char *const keys[IB_DIM_NR_STATS] = {
	[IB_DIM_STAT_COMPLETIONS] = "completions",
	[IB_DIM_STAT_EVENTS] = "events",
	[IB_DIM_STAT_TIMER_POLLS] = "timer-polls",
	[IB_DIM_STAT_POST_POLLS] = "post-polls",
	[IB_DIM_STAT_HELD_USECS] = "held-usecs",
	[IB_DIM_STAT_HW_COMMANDS] = "hw-commands",
	[IB_DIM_STAT_HW_FAILURES] = "hw-failures",
	[IB_DIM_STAT_RECOVERIES] = "recoveries",
};

static struct ib_dim_stats since_reset(const struct ib_dim_cq *cq)
{
	const struct ib_dim_hold *hold = &cq->hold;
	struct ib_dim_stats stats = { .of = {
		[IB_DIM_STAT_COMPLETIONS] = cq->counters.completions,
		[IB_DIM_STAT_EVENTS] = cq->counters.events,
		[IB_DIM_STAT_TIMER_POLLS] = hold->releases[IB_DIM_RELEASE_TIMER],
		[IB_DIM_STAT_POST_POLLS] = hold->releases[IB_DIM_RELEASE_POST],
		[IB_DIM_STAT_HELD_USECS] = div_u64(hold->total_ns, NSEC_PER_USEC),
		[IB_DIM_STAT_HW_COMMANDS] = cq->hw.commands,
		[IB_DIM_STAT_HW_FAILURES] = cq->hw.failures,
		[IB_DIM_STAT_RECOVERIES] = cq->recoveries,
	} };
	int i;

	/* Racing writers can set a lockless counter back a little. */
	for (i = 0; i < IB_DIM_NR_STATS; i++)
		stats.of[i] -= min(stats.of[i], cq->baseline.of[i]);
	return stats;
}

static void add(struct ib_dim_stats *sum, struct ib_dim_stats more)
{
	int i;

	for (i = 0; i < IB_DIM_NR_STATS; i++)
		sum->of[i] += more.of[i];
}

static void describe(struct ib_dim_stats stats, struct ib_dim_row *row)
{
	int i;

	for (i = 0; i < IB_DIM_NR_STATS; i++)
		ib_dim_row_number(row, keys[i], stats.of[i]);
}

void ib_dim_stats_describe_cq(const struct ib_dim_cq *cq, struct ib_dim_row *row)
{
	describe(since_reset(cq), row);
}

void ib_dim_stats_describe_dev(struct ib_dim_dev *dev, struct ib_dim_row *row)
{
	struct ib_dim_stats sum = dev->retired;
	struct ib_dim_cq *cq;

	list_for_each_entry(cq, &dev->cqs, dev_node)
		add(&sum, since_reset(cq));
	describe(sum, row);
}

/* The device keeps what the CQ had counted, so its totals never go back. */
void ib_dim_stats_reset_cq(struct ib_dim_cq *cq)
{
	struct ib_dim_stats counted = since_reset(cq);

	lockdep_assert_held(&cq->dev->lock);

	add(&cq->baseline, counted);
	add(&cq->dev->retired, counted);
	spin_lock_irq(&cq->lock);
	cq->hold.longest_ns = 0;
	spin_unlock_irq(&cq->lock);
}

void ib_dim_stats_reset_dev(struct ib_dim_dev *dev)
{
	struct ib_dim_cq *cq;

	list_for_each_entry(cq, &dev->cqs, dev_node)
		ib_dim_stats_reset_cq(cq);
	dev->retired = (struct ib_dim_stats) {};
}
