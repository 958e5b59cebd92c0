/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MLX5_CQ_H
#define MLX5_CQ_H

#include "mlx5/ifc.h"

bool cq_add_entry(u32 cqn, struct mlx5_cqe64 *cqe, u8 opcode, bool solicited);
void cq_ring_doorbell(u32 cqn, u32 word);

#endif /* MLX5_CQ_H */
