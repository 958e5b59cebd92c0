/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_HOOK_VERBS_H
#define IB_DIM_HOOK_VERBS_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops ib_dim_constructor_wrappers;
extern const struct ib_device_ops ib_dim_observer_wrappers;
extern const struct ib_device_ops ib_dim_destructor_wrappers;

#endif /* IB_DIM_HOOK_VERBS_H */
