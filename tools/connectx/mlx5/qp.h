/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MLX5_QP_H
#define MLX5_QP_H

#include "mlx5/object.h"
#include "transport/qp.h"

/* QPs and Ethernet send queues share their doorbells, and so their numbers. */
#define FIRST_QPN 0x1000

struct mlx5_qp {
	struct qp qp;
	u32 qpn;		/* the GSI QP has another on the wire */
	u8 context[SIZE(qpc)];
	struct pages pages;
	struct ring sends;
	struct ring receives;
	u16 sends_completed;	/* in the ring's units */
};

static inline struct mlx5_qp *to_mlx5(struct qp *qp)
{
	return container_of(qp, struct mlx5_qp, qp);
}

struct qp *qp_find(u32 number);

extern const struct front_end mlx5_front_end;

#endif /* MLX5_QP_H */
