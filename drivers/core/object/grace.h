/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_GRACE_H
#define IB_DIM_GRACE_H

struct ib_dim_entry;

void ib_dim_wait_for_stragglers(void);
void ib_dim_free_later(struct ib_dim_entry *entry, void *attachment);
void ib_dim_flush_frees(void);

#endif /* IB_DIM_GRACE_H */
