/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A load: connections from a device to itself, each with a client end and a
 * server end. README.md beside this file is the manual.
 *
 * The reading task posts the clients' sends. Everything else that an end does
 * happens in its one CQ's poller, so each counter has one writer and no lock.
 */
#ifndef IB_DIM_LOAD_H
#define IB_DIM_LOAD_H

#include <linux/if_ether.h>
#include <linux/prandom.h>
#include <rdma/ib_verbs.h>

enum load_mode { LOAD_REQUEST, LOAD_STREAM, LOAD_MULTICAST };
enum load_side { LOAD_CLIENT, LOAD_SERVER, LOAD_NR_SIDES };

enum load_sabotage {
	LOAD_SABOTAGE_NONE,
	LOAD_SABOTAGE_CORRUPT,
	LOAD_SABOTAGE_LOST,
	LOAD_SABOTAGE_DUPLICATED,
	LOAD_SABOTAGE_KEY,
};

enum load_alloc {
	LOAD_ALLOC_PLAIN,
	LOAD_ALLOC_POOL,
	LOAD_ALLOC_DIM,
	LOAD_ALLOC_CREATE,
	LOAD_ALLOC_DRIVER,
};

struct load_settings {
	char dev[IB_DEVICE_NAME_MAX];
	__be32 addr;
	u32 mode;
	u32 qps;
	u32 cqs;
	u32 cqe;
	u32 poll;
	u32 alloc;
	u32 cq_usecs;
	u32 ring;
	u32 size;
	u32 seed;
	u32 dim_policy;
	u32 dim_max_usecs;
	u32 dim_usecs;
	u32 dim_count;

	/* These may change at any time. */
	u32 depth;
	u32 count;
	u32 msecs;
	u32 think_usecs;
	u32 think;
	u32 burst;
	u32 signal;
	u32 shuffle;
	u32 bad_posts;
	u32 sabotage;
	u32 patience_msecs;
	u32 starve;
	u32 stuck;
	u32 drain;
	u32 stop;
};

/* One message's buffer and work request. */
struct load_slot {
	struct ib_cqe cqe;
	struct load_end *end;
	u64 *words;
	struct ib_sge sge;
	struct ib_send_wr wr;
	u64 sequence;
	u64 posted_at_ns;
};

struct load_end {
	struct load *load;
	struct load_end *peer;
	enum load_side side;
	struct ib_qp *qp;
	u32 qpn;
	struct iw_cm_id *cm_id;
	bool connected;
	struct load_slot *sends;
	struct load_slot *recvs;
	struct rnd_state random;

	u64 sent;
	u64 signalled;		/* sends up to the last signalled one */
	u64 retired;		/* sends up to the last completion */
	u64 received;
};

struct load_connection {
	struct load_end ends[LOAD_NR_SIDES];
	u64 finished;		/* operations that the submitter has seen end */
};

struct load_cq {
	struct load *load;
	struct ib_cq *ibcq;
	struct work_struct poller;	/* of a CQ from ib_create_cq() */
};

/* Each power of two has 128 buckets, so a reading is within 1%. */
#define LOAD_LATENCY_BITS 7
#define LOAD_LATENCY_BUCKETS ((64 - LOAD_LATENCY_BITS + 1) << LOAD_LATENCY_BITS)

struct load_latency {
	u64 samples;
	u64 max_ns;
	u32 buckets[LOAD_LATENCY_BUCKETS];
};

struct load {
	struct load_settings set;
	struct list_head node;
	struct mutex run_lock;		/* held by a run, and to end the load */
	struct ib_device *ibdev;	/* NULL unless it is set up */
	bool was_set_up;
	struct ib_pd *pd;
	struct load_cq *cqs;
	struct load_connection *connections;
	struct rnd_state random;

	/* The iWARP connection that is being made. */
	struct load_end *accepting;
	struct completion cm_done;
	int cm_status;

	wait_queue_head_t submitter;
	wait_queue_head_t unstuck;
	struct delayed_work patience;
	bool progressed;
	int all_news;			/* wake it for any completion */

	bool closing;			/* handlers may no longer use the QPs */
	bool cqs_closing;
	atomic_t lost;
	atomic_t duplicated;
	atomic_t corrupt;
	atomic_t errors;
	struct load_latency latency;

	char report[512];
	size_t report_len;
	loff_t report_pos;
};

static inline struct load_slot *load_send_slot(struct load_end *end, u64 sequence)
{
	return &end->sends[do_div(sequence, end->load->set.ring)];
}

/* What comes before a slot's words: an Ethernet header, padded to keep them aligned. */
static inline u32 load_header_bytes(const struct load *load)
{
	return load->set.mode == LOAD_MULTICAST ? ALIGN(ETH_HLEN, sizeof(u64)) : 0;
}

void load_settings_init(struct load_settings *set);
int load_settings_parse(struct load_settings *set, char *text, bool first);

int load_cqs_create(struct load *load);
void load_cqs_destroy(struct load *load);
struct ib_cq *load_cq_of(struct load *load, u32 connection, enum load_side side);
void load_cqs_poll_directly(struct load *load);

int load_qps_create(struct load *load);
void load_qps_destroy(struct load *load);
void load_qps_free(struct load *load);

int load_prepare_qp(struct load_end *end);
int load_connect_all(struct load *load);
void load_disconnect(struct load_end *end);

int load_multicast_join(struct load_end *client);
void load_multicast_leave(struct load_end *server);

void load_wake(struct load *load);
void load_send_done(struct ib_cq *cq, struct ib_wc *wc);
void load_recv_done(struct ib_cq *cq, struct ib_wc *wc);
int load_post_recv(struct load_slot *slot);
void load_post_sends(struct load_end *end, u32 count);

void load_run(struct load *load);

void load_latency_add(struct load_latency *latency, u64 ns);
u64 load_latency_at(const struct load_latency *latency, u32 parts_per_million);

#endif /* IB_DIM_LOAD_H */
