/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_HOOK_TRACK_H
#define IB_DIM_HOOK_TRACK_H

#include "state.h"

/* Needs dev->lock; the others take it. */
struct ib_dim_cq *ib_dim_track_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq);
void ib_dim_track_new_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq);
void ib_dim_untrack_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq);

void ib_dim_track_new_qp(struct ib_dim_dev *dev, struct ib_qp *ibqp,
			 const struct ib_qp_init_attr *attr);
void ib_dim_track_unknown_qp(struct ib_dim_dev *dev, struct ib_qp *ibqp);
void ib_dim_track_connection(struct ib_dim_dev *dev, u32 qpn,
			     const struct sockaddr_storage *peer);
void ib_dim_track_path(struct ib_dim_dev *dev, struct ib_qp *ibqp,
		       const struct rdma_ah_attr *path);
void ib_dim_track_qp_state(struct ib_qp *ibqp, enum ib_qp_state state);
void ib_dim_untrack_qp(struct ib_dim_dev *dev, struct ib_qp *ibqp);

void ib_dim_track_new_srq(struct ib_dim_dev *dev, struct ib_srq *ibsrq, u32 size);
void ib_dim_untrack_srq(struct ib_dim_dev *dev, struct ib_srq *ibsrq);

void ib_dim_track_init(struct ib_dim_hooked_dev *hdev);
void ib_dim_track_start(struct ib_dim_dev *dev);
void ib_dim_untrack_all(struct ib_dim_dev *dev);
void ib_dim_track_stop(struct ib_dim_dev *dev);

#endif /* IB_DIM_HOOK_TRACK_H */
