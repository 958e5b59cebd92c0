// SPDX-License-Identifier: GPL-2.0
/* Waiting out code that has not slept, so that the data path needs no lock. */
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "grace.h"
#include "index.h"

#if defined(CONFIG_PREEMPTION) && !defined(CONFIG_TASKS_RCU)
#error "On a preemptible kernel ib_dim needs CONFIG_TASKS_RCU, which BPF or tracing selects"
#endif

/* Each wait scans every task, so records are freed in batches. */
#define BATCH_JIFFIES HZ

static LLIST_HEAD(retired);

/*
 * A straggler has read the address of a wrapper or a record, and has not slept
 * since. It may have been preempted, or be an interrupt of the idle task.
 */
void ib_dim_wait_for_stragglers(void)
{
	synchronize_rcu_tasks();
	synchronize_rcu();
	/* One that had slept on a spinlock has passed ib_dim_atomic_end(), but not returned. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		synchronize_rcu_tasks();
}

static void free_retired(struct work_struct *work)
{
	struct llist_node *batch = llist_del_all(&retired);
	struct ib_dim_entry *entry, *next;

	if (batch)
		ib_dim_wait_for_stragglers();
	llist_for_each_entry_safe(entry, next, batch, retired) {
		kvfree(entry->attachment);
		kfree(entry);
		cond_resched();
	}
}

static DECLARE_DELAYED_WORK(reaper, free_retired);

/* Free a record that nobody can find any more, and kvfree() @attachment with it. */
void ib_dim_free_later(struct ib_dim_entry *entry, void *attachment)
{
	entry->attachment = attachment;
	llist_add(&entry->retired, &retired);
	queue_delayed_work(system_dfl_wq, &reaper, BATCH_JIFFIES);
}

void ib_dim_flush_frees(void)
{
	flush_delayed_work(&reaper);
}
