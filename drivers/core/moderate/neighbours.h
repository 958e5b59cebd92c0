/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The CQs that have lately used this CPU, which is what they compete for. Two
 * slots of each kind catch the busiest, and need no lock: a CQ that is pushed
 * out loses a hint or a short cut, never a completion.
 */
#ifndef IB_DIM_NEIGHBOURS_H
#define IB_DIM_NEIGHBOURS_H

#include <linux/percpu.h>

#include "state.h"

#define IB_DIM_NR_NEIGHBOURS 2

struct ib_dim_neighbours {
	struct ib_dim_moderated_cq *cqs[IB_DIM_NR_NEIGHBOURS];
	unsigned int nr_joined;
};

DECLARE_PER_CPU(struct ib_dim_neighbours, ib_dim_holding);
DECLARE_PER_CPU(struct ib_dim_neighbours, ib_dim_resting);

static inline struct ib_dim_moderated_cq *
ib_dim_neighbour(struct ib_dim_neighbours __percpu *kind, int slot)
{
	return READ_ONCE(raw_cpu_ptr(kind)->cqs[slot]);
}

void ib_dim_neighbours_join(struct ib_dim_neighbours __percpu *kind,
			    struct ib_dim_moderated_cq *mcq);
void ib_dim_neighbours_leave(struct ib_dim_moderated_cq *mcq);
u32 ib_dim_neighbours_run(void);
void ib_dim_neighbours_rouse(void);

#endif /* IB_DIM_NEIGHBOURS_H */
