// SPDX-License-Identifier: GPL-2.0
/*
 * Counters as an admin sees them. The running ones belong to the data path,
 * and policies take their differences, so a reset only moves a baseline.
 */
#include "stats.h"

struct ib_dim_stats ib_dim_stats_of_cq(const struct ib_dim_moderated_cq *mcq)
{
	const struct ib_dim_hold *hold = &mcq->hold;
	struct ib_dim_stats stats = { .of = {
		[IB_DIM_STAT_COMPLETIONS] = mcq->poller.completions,
		[IB_DIM_STAT_EVENTS] = mcq->interrupt.events,
		[IB_DIM_STAT_TIMER_POLLS] = hold->releases[IB_DIM_RELEASE_TIMER],
		[IB_DIM_STAT_POST_POLLS] = hold->releases[IB_DIM_RELEASE_POST],
		[IB_DIM_STAT_HELD_USECS] = div_u64(hold->total_ns, NSEC_PER_USEC),
		[IB_DIM_STAT_LISTENS] = mcq->listen.arms,
		[IB_DIM_STAT_HW_COMMANDS] = mcq->hw.commands,
		[IB_DIM_STAT_HW_FAILURES] = mcq->hw.failures,
		[IB_DIM_STAT_RECOVERIES] = mcq->probe.recoveries,
	} };
	int i;

	/* Racing writers can set a lockless counter back a little. */
	for (i = 0; i < IB_DIM_NR_STATS; i++)
		stats.of[i] -= min(stats.of[i], mcq->baseline.of[i]);
	return stats;
}

static void add(struct ib_dim_stats *sum, struct ib_dim_stats more)
{
	int i;

	for (i = 0; i < IB_DIM_NR_STATS; i++)
		sum->of[i] += more.of[i];
}

struct ib_dim_stats ib_dim_stats_of_dev(const struct ib_dim_moderated_dev *mdev)
{
	struct ib_dim_stats sum = mdev->retired;
	struct ib_dim_cq *cq;

	list_for_each_entry(cq, &mdev->dev.cqs, dev_node)
		add(&sum, ib_dim_stats_of_cq(to_mcq(cq)));
	return sum;
}

/* The device keeps what the CQ had counted, so its totals never go back. */
void ib_dim_stats_reset_cq(struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_stats counted = ib_dim_stats_of_cq(mcq);

	lockdep_assert_held(&mcq->cq.dev->lock);

	add(&mcq->baseline, counted);
	add(&to_mdev(mcq->cq.dev)->retired, counted);
	spin_lock_irq(&mcq->lock);
	mcq->hold.longest_ns = 0;
	spin_unlock_irq(&mcq->lock);
}

void ib_dim_stats_reset_dev(struct ib_dim_moderated_dev *mdev)
{
	struct ib_dim_cq *cq;

	list_for_each_entry(cq, &mdev->dev.cqs, dev_node)
		ib_dim_stats_reset_cq(to_mcq(cq));
	mdev->retired = (struct ib_dim_stats) {};
}
