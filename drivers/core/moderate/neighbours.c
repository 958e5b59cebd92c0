// SPDX-License-Identifier: GPL-2.0
#include "neighbours.h"

DEFINE_PER_CPU(struct ib_dim_neighbours, ib_dim_holding);
DEFINE_PER_CPU(struct ib_dim_neighbours, ib_dim_resting);

void ib_dim_neighbours_join(struct ib_dim_neighbours __percpu *kind,
			    struct ib_dim_moderated_cq *mcq)
{
	struct ib_dim_neighbours *here = this_cpu_ptr(kind);
	int slot;

	/* So a CQ that is detached, and has left, cannot come back. */
	lockdep_assert_held(&mcq->lock);

	for (slot = 0; slot < IB_DIM_NR_NEIGHBOURS; slot++)
		if (READ_ONCE(here->cqs[slot]) == mcq)
			return;
	WRITE_ONCE(here->cqs[here->nr_joined++ % IB_DIM_NR_NEIGHBOURS], mcq);
}

static void vacate(struct ib_dim_neighbours *there, struct ib_dim_moderated_cq *mcq)
{
	int slot;

	for (slot = 0; slot < IB_DIM_NR_NEIGHBOURS; slot++)
		if (READ_ONCE(there->cqs[slot]) == mcq)
			cmpxchg(&there->cqs[slot], mcq, NULL);
}

void ib_dim_neighbours_leave(struct ib_dim_moderated_cq *mcq)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		vacate(per_cpu_ptr(&ib_dim_holding, cpu), mcq);
		vacate(per_cpu_ptr(&ib_dim_resting, cpu), mcq);
	}
}

/* Return: the run of a CQ that is held here and gathering, or 0. */
u32 ib_dim_neighbours_run(void)
{
	struct ib_dim_moderated_cq *other;
	u32 run = 0;
	int slot;

	for (slot = 0; slot < IB_DIM_NR_NEIGHBOURS && !run; slot++) {
		other = ib_dim_neighbour(&ib_dim_holding, slot);
		if (other && READ_ONCE(other->hold.active))
			run = READ_ONCE(other->decision.run);
	}
	return run;
}

/* Have the CQs that rest here consult their policies soon. */
void ib_dim_neighbours_rouse(void)
{
	struct ib_dim_moderated_cq *other;
	int slot;

	for (slot = 0; slot < IB_DIM_NR_NEIGHBOURS; slot++) {
		other = ib_dim_neighbour(&ib_dim_resting, slot);
		if (other)
			ib_dim_sample_soon(other);
	}
}
