// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>

#include "index.h"

struct ib_dim_index ib_dim_qp_index;
struct ib_dim_index ib_dim_object_index;

/* Serializes writers. Readers need only not sleep. */
static DEFINE_MUTEX(index_lock);

void ib_dim_index_add(struct ib_dim_index *index, struct ib_dim_entry *entry,
		      const void *key)
{
	entry->key = key;
	mutex_lock(&index_lock);
	hash_add_rcu(index->buckets, &entry->node, ib_dim_index_key(key));
	mutex_unlock(&index_lock);
}

void ib_dim_index_del(struct ib_dim_entry *entry)
{
	mutex_lock(&index_lock);
	hash_del_rcu(&entry->node);
	mutex_unlock(&index_lock);
}
