/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_GRACE_H
#define IB_DIM_GRACE_H

#include <linux/rcupdate.h>

struct ib_dim_entry;

/*
 * A record that was found with no lock lasts until the finder sleeps. Under
 * PREEMPT_RT taking any spinlock may, so calls that take one go between these.
 * Elsewhere they cost nothing.
 */
static __always_inline void ib_dim_atomic_begin(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		rcu_read_lock();
}

static __always_inline void ib_dim_atomic_end(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		rcu_read_unlock();
}

void ib_dim_wait_for_stragglers(void);
void ib_dim_free_later(struct ib_dim_entry *entry, void *attachment);
void ib_dim_flush_frees(void);

#endif /* IB_DIM_GRACE_H */
