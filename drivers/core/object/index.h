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
#include <linux/llist.h>

/* Chains stay short up to about 50,000 objects of one kind. */
#define IB_DIM_INDEX_BITS 14

/* The first member of every record. */
struct ib_dim_entry {
	struct hlist_node node;
	const void *key;
	struct llist_node retired;	/* these two are grace.c's */
	void *attachment;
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

/* The low half of an address varies enough, and is cheaper to hash. */
static __always_inline u32 ib_dim_index_key(const void *key)
{
	return (unsigned long)key;
}

/* The record lives as long as its object, and until the caller sleeps. */
static __always_inline void *ib_dim_index_find(struct ib_dim_index *index,
					       const void *key)
{
	struct ib_dim_entry *entry;

	hash_for_each_possible_rcu(index->buckets, entry, node, ib_dim_index_key(key), true)
		if (likely(entry->key == key))
			break;
	return entry;
}

#endif /* IB_DIM_INDEX_H */
