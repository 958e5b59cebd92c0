/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From an ib_core object to ib_dim's record of it. ib_core has no spare
 * pointer in its objects, and every verb needs this look-up, so the tables
 * have a fixed size: that costs a third of the instructions of an rhashtable.
 * The key is compared and never followed.
 */
#ifndef IB_DIM_INDEX_H
#define IB_DIM_INDEX_H

#include <linux/hashtable.h>

/* Chains stay short up to about 50,000 objects of one kind. */
#define IB_DIM_INDEX_BITS 14

struct ib_dim_entry {
	struct hlist_node node;
	const void *key;
};

struct ib_dim_index {
	DECLARE_HASHTABLE(buckets, IB_DIM_INDEX_BITS);
};

/* A stale wc->qp could point at an object of another kind, so QPs are apart. */
extern struct ib_dim_index ib_dim_qp_index;
extern struct ib_dim_index ib_dim_object_index;

void ib_dim_index_add(struct ib_dim_index *index, struct ib_dim_entry *entry,
		      const void *key);
void ib_dim_index_del(struct ib_dim_entry *entry);

/* The record lives as long as its object, or the caller's RCU section. */
static __always_inline struct ib_dim_entry *
ib_dim_index_lookup(struct ib_dim_index *index, const void *key)
{
	struct ib_dim_entry *entry;

	rcu_read_lock_sched();
	hash_for_each_possible_rcu(index->buckets, entry, node,
				   (unsigned long)key)
		if (likely(entry->key == key))
			break;
	rcu_read_unlock_sched();
	return entry;
}

/* Each record starts with its entry, so that NULL stays NULL. */
#define ib_dim_index_find(index, key, type)				\
	((type *)ib_dim_index_lookup(index, key) +			\
	 BUILD_BUG_ON_ZERO(offsetof(type, entry)))

#endif /* IB_DIM_INDEX_H */
