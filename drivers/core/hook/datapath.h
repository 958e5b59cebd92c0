/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_HOOK_DATAPATH_H
#define IB_DIM_HOOK_DATAPATH_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops ib_dim_datapath_wrappers;

#endif /* IB_DIM_HOOK_DATAPATH_H */
