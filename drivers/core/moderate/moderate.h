/* SPDX-License-Identifier: GPL-2.0 */
/* Starting, changing and stopping moderation. All but the last two need dev->lock. */
#ifndef IB_DIM_MODERATE_MODERATE_H
#define IB_DIM_MODERATE_MODERATE_H

#include "state.h"

/* How a CQ is being moderated at this moment. */
struct ib_dim_moderation_status {
	bool held;
	bool in_hardware;
	u32 hold_ns;
	u64 longest_hold_ns;
};

static inline bool ib_dim_is_attached(const struct ib_dim_moderated_cq *mcq)
{
	return mcq->attached;
}

static inline const struct ib_dim_settings *ib_dim_dev_settings(struct ib_dim_dev *dev)
{
	return &to_mdev(dev)->settings;
}

static inline struct ib_dim_settings ib_dim_own_settings(const struct ib_dim_moderated_cq *mcq)
{
	return mcq->own;
}

void ib_dim_moderate_init_dev(struct ib_dim_moderated_dev *mdev,
			      const struct ib_dim_settings *settings);
void ib_dim_moderate_configure_dev(struct ib_dim_moderated_dev *mdev,
				   const struct ib_dim_settings *change);
void ib_dim_moderate_follow_switch(struct ib_dim_moderated_dev *mdev);

void ib_dim_moderate_init_cq(struct ib_dim_moderated_cq *mcq, struct ib_cq *ibcq, bool is_new);
void ib_dim_moderate_configure_cq(struct ib_dim_moderated_cq *mcq,
				  const struct ib_dim_settings *own);
void ib_dim_moderate_attach(struct ib_dim_moderated_cq *mcq);
void ib_dim_moderate_detach(struct ib_dim_moderated_cq *mcq);
void ib_dim_moderate_retire_cq(struct ib_dim_moderated_cq *mcq);
struct ib_dim_settings ib_dim_effective_settings(const struct ib_dim_moderated_dev *mdev,
						 const struct ib_dim_moderated_cq *mcq);

void ib_dim_moderate_qp_stopped(struct ib_dim_moderated_qp *mqp);
struct ib_dim_moderation_status ib_dim_moderation_status(const struct ib_dim_moderated_cq *mcq);

#endif /* IB_DIM_MODERATE_MODERATE_H */
