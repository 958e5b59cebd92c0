/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_PARAMS_H
#define IB_DIM_PARAMS_H

#include "policy/settings.h"

extern struct ib_dim_settings ib_dim_defaults;

#endif /* IB_DIM_PARAMS_H */
