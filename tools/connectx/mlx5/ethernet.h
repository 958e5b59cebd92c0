/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MLX5_ETHERNET_H
#define MLX5_ETHERNET_H

#include "machine/base.h"

void sq_ring_doorbell(u32 sqn);
void rq_receive(const void *frame, u32 bytes);

#endif /* MLX5_ETHERNET_H */
