/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_VIEW_FIELDS_H
#define IB_DIM_VIEW_FIELDS_H

#include "moderate/state.h"
#include "row.h"

void ib_dim_describe_stats(struct ib_dim_stats stats, struct ib_dim_row *row);
void ib_dim_describe_settings(const struct ib_dim_settings *settings,
			      bool of_device, struct ib_dim_row *row);
void ib_dim_describe_process(struct rdma_restrack_entry *res,
			     struct ib_dim_row *row);

#endif /* IB_DIM_VIEW_FIELDS_H */
