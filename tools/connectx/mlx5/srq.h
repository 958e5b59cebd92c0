/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MLX5_SRQ_H
#define MLX5_SRQ_H

#include "transport/front_end.h"

bool srq_fetch(u32 rmpn, struct recv_request *request);

#endif /* MLX5_SRQ_H */
