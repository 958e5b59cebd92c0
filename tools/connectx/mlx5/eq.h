/* SPDX-License-Identifier: GPL-2.0 */
/* Event queues, and their interrupts. */
#ifndef MLX5_EQ_H
#define MLX5_EQ_H

#include "machine/base.h"

void eq_connect(void (*interrupt)(unsigned int vector));
void eq_ring_doorbell(u32 eqn, u32 consumed, bool arm);
bool eq_is_subscribed(u8 type);

void eq_command_finished(unsigned int slot);
void eq_cq_completed(u32 eqn, u32 cqn);
void eq_cq_overran(u32 cqn);
void eq_queue_event(u8 type, u32 number);

#endif /* MLX5_EQ_H */
