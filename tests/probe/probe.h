/* SPDX-License-Identifier: GPL-2.0 */
/*
 * hcasim_probe: kernel verbs, one at a time, for tests written in shell.
 *
 * Write "COMMAND [NAME=NUMBER...]" to debugfs hcasim_probe, and read the reply
 * there as "key value" pairs. The write fails with the verb's errno. "open"
 * connects two QPs on the newest RDMA device: the requester sends from one
 * buffer, and the responder receives into another. They share a send CQ and a
 * receive CQ.
 */
#ifndef HCASIM_PROBE_H
#define HCASIM_PROBE_H

#include <linux/sizes.h>
#include <rdma/ib_verbs.h>

enum { REQUESTER, RESPONDER, NR_SIDES };
enum { SEND_CQ, RECV_CQ, NR_CQS };

enum {
	PROBE_PORT = 1,
	PROBE_BUFFER_BYTES = SZ_128K,
	PROBE_MAX_SGES = 8,
	PROBE_RETRY_FOREVER = 7,
};

/* Every argument of every command; main.c has the defaults. */
struct probe_args {
	u32 side, cq;
	u32 n, len, sges, offset;
	u32 type, srq, srq_limit, cqe, wr, one_cq, rnr_retry;
	u32 op, flags, access, key_xor, lkey_xor;
	u32 state, count, usecs, gap_usecs, group;
	u32 spin, rearm, unlocked, wait_ms;
};

struct probe_cq {
	struct ib_cq *cq;
	u32 nr_events;
	u64 event_at_ns, previous_event_at_ns;
	const char *context;
};

struct probe {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_srq *srq;
	struct probe_cq cqs[NR_CQS];
	struct ib_qp *qps[NR_SIDES];
	u8 *buffers[NR_SIDES];
	u64 dma_addresses[NR_SIDES];	/* never synchronised, as x86 allows */
	struct ib_mr *mr;	/* of the responder's buffer */
	unsigned long async_events;	/* a bit for each ib_event_type seen */
	u64 sent_at_ns;
	u64 nr_posted;
	char reply[256];
};

extern struct mutex probe_mutex;

__printf(2, 3) void probe_reply(struct probe *probe, const char *format, ...);

typedef int probe_command(struct probe *probe, const struct probe_args *args);

/* setup.c */
probe_command probe_open, probe_close, probe_destroy, probe_modify, probe_query;
probe_command probe_device, probe_attach, probe_detach;
void probe_group_mac(u32 group, u8 *mac);

/* traffic.c */
probe_command probe_register, probe_recv, probe_send, probe_poll, probe_compare;
probe_command probe_arm, probe_moderate, probe_events;

/* cm.c */
probe_command probe_cm_double_close, probe_cm_reject, probe_cm_no_listener;
probe_command probe_cm_reset_active, probe_cm_reset_listener;

#endif /* HCASIM_PROBE_H */
