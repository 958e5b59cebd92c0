/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_MODERATE_STATS_H
#define IB_DIM_MODERATE_STATS_H

#include "state.h"

/* All under dev->lock. */
struct ib_dim_stats ib_dim_stats_of_cq(const struct ib_dim_moderated_cq *mcq);
struct ib_dim_stats ib_dim_stats_of_dev(const struct ib_dim_moderated_dev *mdev);
void ib_dim_stats_reset_cq(struct ib_dim_moderated_cq *mcq);
void ib_dim_stats_reset_dev(struct ib_dim_moderated_dev *mdev);

#endif /* IB_DIM_MODERATE_STATS_H */
