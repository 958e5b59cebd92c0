/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_CLIENT_H
#define IB_DIM_CLIENT_H

#include <rdma/ib_verbs.h>

extern struct ib_client ib_dim_client;

#endif /* IB_DIM_CLIENT_H */
