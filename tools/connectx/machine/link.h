/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The cable between two QEMUs: a ring of frames each way, in a shared file. In
 * counted time it also tells each side how far its clock may run.
 */
#ifndef MACHINE_LINK_H
#define MACHINE_LINK_H

#include "machine/base.h"

enum frame_kind {
	FRAME_RDMA,
	FRAME_ETHERNET,
	FRAME_SERIAL,
	NR_FRAME_KINDS
};

typedef void (*frame_handler)(const void *data, u32 bytes);

void link_open(const char *path, unsigned int side);
void link_listen(enum frame_kind kind, frame_handler handler);
void link_send(enum frame_kind kind, s64 departs_ns, const void *data, u32 bytes);

/* For clock.c. */
void link_watch(void (*frame_sent)(s64 answer_ns), void (*frame_came)(void));
void link_deliver(s64 now_ns);
s64 link_next_arrival_ns(void);
void link_promise_silence(s64 until_ns);
s64 link_await_horizon_ns(s64 now_ns);

#endif /* MACHINE_LINK_H */
