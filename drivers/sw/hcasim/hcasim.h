/* SPDX-License-Identifier: GPL-2.0 */
/*
 * hcasim: a loopback RDMA adapter that interrupts as hardware does.
 *
 * Whoever posts a work request also carries it out, at once. Only the news
 * travels slowly: each CQE is stamped with the time at which the link would
 * have delivered it, and poll_cq does not see it before then. An armed CQ
 * keeps an hrtimer set to the moment at which hardware would interrupt.
 *
 * Locks, outermost first:
 *
 *   adapter->mutex  Settings and power.
 *   dev->mutex      The control path: which objects exist, which QPs are
 *                   paired, and connection management. Never held around RTNL.
 *   qp->sq.lock     The send ring, and qp->peer.
 *   qp->rq->lock    The receive ring, which may be an SRQ's, and its waiters. A
 *                   sender holds its peer's while it touches the peer's memory.
 *   cq->lock        The CQE ring, arming, and the QPs' "reaped" counts.
 *
 * The last three disable interrupts, and nobody holds two of a kind. qp->state
 * changes under both of the QP's locks, so either is enough to read it, and
 * once it has left RTS no transfer involving the QP is under way.
 *
 * Lifetimes:
 *
 * - qp->peer is cleared on both sides before either QP is destroyed, so holding
 *   sq.lock keeps the peer alive. Whoever else needs a QP outside dev->mutex
 *   (the iWARP CM, or a receiver resuming a sender) holds a reference, which
 *   destroy_qp waits for.
 * - An MR is found under RCU and referenced for the length of one copy, which
 *   dereg_mr waits for.
 * - A QP takes its CQEs with it, and the last QP to leave a CQ waits for the
 *   CQ's events. ib_free_cq() stops its poller before it calls destroy_cq, so
 *   an event any later would start the poller again on freed memory.
 */
#ifndef HCASIM_H
#define HCASIM_H

#include <linux/interrupt.h>
#include <linux/xarray.h>
#include <rdma/ib_verbs.h>
#include <rdma/iw_cm.h>

#include "compat.h"
#include "adapter.h"
#include "link.h"
#include "nes_tuner.h"

enum {
	HCASIM_PORT = 1,
	HCASIM_GSI_QPN = 1,
	/* MRs are numbered from 1, in a key's upper 24 bits, so this is free. */
	HCASIM_DMA_LKEY = 0x42,
	HCASIM_MAX_CQE = 1 << 20,
	HCASIM_MAX_MR = (1 << 24) - 1,
	HCASIM_MAX_MR_PAGES = 512,
	HCASIM_MAX_MESSAGE_BYTES = 1 << 30,
	HCASIM_MAX_READS = 16,
};

struct hcasim_throttle {
	bool enabled;
	u32 fixed_usecs;
	atomic_t nr_frames;	/* received since the tuner last looked */
	spinlock_t lock;	/* the rest; nests inside cq->lock */
	struct nes_tuner tuner;
	u64 tick_at_ns;		/* the last tick that had work */
	u64 masked_until_ns;
};

struct hcasim_dev {
	struct ib_device ibdev;
	struct hcasim_adapter *adapter;
	struct hcasim_settings *settings;
	const struct hcasim_family *family;
	struct net_device *netdev;
	struct notifier_block netdev_notifier;
	bool watching_netdev;
	struct dentry *debugfs;

	struct xarray mrs;
	u32 next_mr_index;
	struct hcasim_throttle throttle;
	struct ib_qp gsi_twin;	/* only its address is used */

	struct mutex mutex;	/* the rest, but for the link */
	struct xarray qps;
	u32 next_qpn;
	u32 nr_qps, nr_cqs, nr_srqs;
	struct list_head cqs;
	struct list_head iw_listeners;
	struct list_head iw_requests;
	unsigned long iw_last_request_id;
	struct delayed_work iw_timeout_work;

	struct hcasim_link link;
};

struct hcasim_cqe {
	u64 visible_at_ns;
	u64 wr_id;
	struct hcasim_qp *qp;
	u32 byte_len;
	union {
		u32 sq_index;
		u32 invalidated_rkey;
		__be32 imm_data;
	};
	u8 status;
	u8 opcode;
	u8 wc_flags;
	u8 network_hdr_type;
	bool solicited;
};

enum hcasim_armed {
	HCASIM_UNARMED,
	HCASIM_ARMED_SOLICITED,
	HCASIM_ARMED_ANY,
};

struct hcasim_cq {
	struct ib_cq ibcq;
	struct list_head entry;
	u32 vector;
	u32 nr_queues;		/* that complete here; under dev->mutex */

	spinlock_t lock;	/* everything below */
	/* Sorted by visible_at_ns. Indices run freely and are masked on use. */
	struct hcasim_cqe *ring;
	u32 mask, head, tail;
	u64 clock_ns;		/* a time that is known to have passed */
	bool overflowed;
	bool destroyed;

	enum hcasim_armed armed;
	bool latched;		/* the driver has armed, and seen no event since */
	u32 first_new;		/* earlier CQEs cause no event */
	bool forced;		/* the next event is due to fire_unarmed */
	u16 count, usecs;	/* as modify_cq left them */
	u64 event_at_ns;	/* the timer's expiry, or HCASIM_NEVER */
	u64 last_event_at_ns;
	u64 nr_events, nr_modify_calls;

	struct hrtimer timer;
	struct tasklet_struct tasklet;
	struct work_struct event_work;
	struct work_struct overflow_work;
};

/* A ring of work requests. Indices run freely and are masked on use. */
struct hcasim_wq {
	spinlock_t lock;	/* see the top of this file */
	void *ring;
	u32 size, stride, max_sge;
	u32 posted, completed;
	struct list_head waiters;	/* senders that found no receive */
};

struct hcasim_recv_wqe {
	u64 wr_id;
	u64 length;
	struct ib_sge sges[];
};

struct hcasim_send_wqe {
	u64 wr_id;
	u32 length;
	u8 opcode;
	u8 flags;
	union {
		__be32 imm_data;
		u32 key;	/* to register or to invalidate */
	};
	union {
		struct ib_sge remote;
		struct ib_ah *ah;
		int access;
	};
	struct ib_sge sges[];
};

struct hcasim_srq {
	struct ib_srq ibsrq;
	struct hcasim_wq wq;
};

struct hcasim_qp {
	struct ib_qp ibqp;
	enum ib_qp_state state;
	bool signal_all;
	int access;
	u32 dest_qpn;
	u32 mtu_shift;
	struct hcasim_qp *peer;
	struct hcasim_raw *raw;	/* only in a raw-packet QP */

	struct hcasim_wq sq;
	u32 send_reaped;
	u32 sent_packets;
	u64 last_send_at_ns;	/* keeps completions in order */
	struct list_head waiter;

	struct hcasim_wq *rq;	/* own_rq, or the SRQ's */
	struct hcasim_wq own_rq;
	u32 recv_completed, recv_reaped;
	u32 received_packets;
	u64 last_recv_at_ns;

	/* The data path cannot sleep, so a work item finishes its failures. */
	struct work_struct failure_work;
	bool failed;
	bool report_failure;
	enum ib_event_type failure_event;

	/* Under dev->mutex. */
	struct ib_qp_attr attr;	/* what is kept only for query_qp */
	bool closed;
	struct iw_cm_id *cm_id;
	struct hcasim_iw_request *iw_request;

	refcount_t refs;
	struct completion released;
};

/* A position in the memory that a list of SGEs describes. */
struct hcasim_cursor {
	struct ib_pd *pd;
	const struct ib_sge *next_sge;
	int access;
	/* Private to mr.c. */
	struct hcasim_mr *mr;
	u64 addr;
	u32 left;
	bool faulted;
};

/* What a sender hands to a receive queue. */
struct hcasim_message {
	const void *header;	/* goes before the payload */
	u32 header_len;
	struct hcasim_cursor *payload;	/* NULL if it was written elsewhere */
	struct hcasim_cqe cqe;	/* byte_len counts the payload only */
};

static inline struct hcasim_dev *to_hcasim(struct ib_device *ibdev)
{
	return container_of(ibdev, struct hcasim_dev, ibdev);
}

static inline struct hcasim_cq *to_hcasim_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct hcasim_cq, ibcq);
}

static inline struct hcasim_qp *to_hcasim_qp(struct ib_qp *ibqp)
{
	return container_of(ibqp, struct hcasim_qp, ibqp);
}

static inline struct hcasim_srq *to_hcasim_srq(struct ib_srq *ibsrq)
{
	return container_of(ibsrq, struct hcasim_srq, ibsrq);
}

static inline struct hcasim_settings *hcasim_settings(struct ib_device *ibdev)
{
	return to_hcasim(ibdev)->settings;
}

static inline void *hcasim_wqe(const struct hcasim_wq *wq, u32 index)
{
	return wq->ring + (size_t)(index & (wq->size - 1)) * wq->stride;
}

static inline struct hcasim_cqe *hcasim_cqe(struct hcasim_cq *cq, u32 index)
{
	return &cq->ring[index & cq->mask];
}

static inline bool hcasim_dev_link_is_up(struct hcasim_dev *dev)
{
	return netif_running(dev->netdev);
}

/* Count the CQEs that a poll would find, reading the clock once at most. */
static inline u32 hcasim_cq_nr_visible(struct hcasim_cq *cq, u32 limit)
{
	u32 count = min(limit, cq->head - cq->tail);
	u32 visible = 0;

	lockdep_assert_held(&cq->lock);
	if (!count ||
	    hcasim_cqe(cq, cq->tail + count - 1)->visible_at_ns <= cq->clock_ns)
		return count;

	cq->clock_ns = ktime_get_ns();
	while (visible < count &&
	       hcasim_cqe(cq, cq->tail + visible)->visible_at_ns <= cq->clock_ns)
		visible++;
	return visible;
}

/* Returns the number of bytes that the SGEs describe. */
static inline u64 hcasim_copy_sges(struct ib_sge *to, const struct ib_sge *from,
				   int count)
{
	u64 length = 0;

	while (count--) {
		length += from->length;
		*to++ = *from++;
	}
	return length;
}

static inline bool hcasim_qp_is_receiving(struct hcasim_qp *qp)
{
	return qp->state == IB_QPS_RTS || qp->state == IB_QPS_RTR || qp->state == IB_QPS_SQE;
}

/* A cursor on @len bytes of our own memory. */
static inline struct hcasim_cursor hcasim_cursor_at(const void *data, u32 len)
{
	return (struct hcasim_cursor) { .addr = (uintptr_t)data, .left = len };
}

/* Use up one occurrence of a counted fault, if any is left. */
static inline bool hcasim_fault_take(u32 *fault)
{
	u32 left = READ_ONCE(*fault);

	while (unlikely(left)) {
		if (try_cmpxchg(fault, &left, left - 1))
			return true;
	}
	return false;
}

/* workqueue.c */
extern struct workqueue_struct *hcasim_workqueue;
/* For work that is flushed under dev->mutex, which the other queue's work takes. */
extern struct workqueue_struct *hcasim_data_workqueue;
int hcasim_workqueues_create(void);
void hcasim_workqueues_destroy(void);

/* cq.c */
void hcasim_cq_set_ops(struct hcasim_dev *dev);

/* cqe.c */
void hcasim_cq_push(struct hcasim_cq *cq, const struct hcasim_cqe *cqe);
void hcasim_cq_purge(struct hcasim_cq *cq, struct hcasim_qp *qp);

/* event.c */
void hcasim_event_init(struct hcasim_cq *cq);
void hcasim_event_schedule(struct hcasim_cq *cq);
void hcasim_event_quiesce(struct hcasim_cq *cq);
void hcasim_event_fire_unarmed(struct hcasim_dev *dev);
void hcasim_event_moderation(struct hcasim_cq *cq, u32 *count, u32 *usecs);
int hcasim_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);
int hcasim_modify_cq(struct ib_cq *ibcq, u16 count, u16 usecs);

/* mr.c */
extern const struct ib_device_ops hcasim_mr_ops;
bool hcasim_mr_register(struct ib_pd *pd, u32 key, int access);
bool hcasim_mr_invalidate(struct ib_pd *pd, u32 key);
bool hcasim_copy(struct hcasim_cursor *to, struct hcasim_cursor *from, u32 len);
void hcasim_cursor_close(struct hcasim_cursor *cursor);

/* qp.c */
extern const struct ib_device_ops hcasim_qp_ops;
void hcasim_qp_pair(struct hcasim_qp *a, struct hcasim_qp *b);
void hcasim_qp_close(struct hcasim_qp *qp);
void hcasim_qp_abort(struct hcasim_qp *qp, enum ib_event_type event);

/* qp_state.c */
void hcasim_qp_put(struct hcasim_qp *qp);
void hcasim_qp_set_state(struct hcasim_qp *qp, enum ib_qp_state state);
void hcasim_qp_fail(struct hcasim_qp *qp);
void hcasim_qp_fail_remotely(struct hcasim_qp *qp, enum ib_event_type event);

/* send.c */
int hcasim_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr);
void hcasim_send_resume(struct hcasim_qp *qp);

/* recv.c */
extern const struct ib_device_ops hcasim_recv_ops;
int hcasim_wq_init(struct hcasim_wq *wq, u32 size, u32 max_sge, size_t header);
bool hcasim_recv_ready(struct hcasim_qp *qp);
enum ib_wc_status hcasim_recv_deliver(struct hcasim_qp *qp,
				      struct hcasim_message *message);
void hcasim_recv_flush(struct hcasim_qp *qp);

/* iwarp.c */
void hcasim_iw_init(struct hcasim_dev *dev);
void hcasim_iw_hang_up(struct hcasim_qp *qp);

/* roce.c */
void hcasim_roce_init(struct hcasim_dev *dev);
u8 hcasim_roce_header(struct ib_ah *ah, union rdma_network_hdr *header);

/* raw.c */
extern const struct ib_device_ops hcasim_raw_ops;
int hcasim_raw_create(struct hcasim_qp *qp, const struct ib_qp_init_attr *init);
void hcasim_raw_destroy(struct hcasim_qp *qp);
enum ib_wc_status hcasim_raw_send(struct hcasim_qp *qp,
				  struct hcasim_cursor *frame, u32 len);

/* throttle.c */
void hcasim_throttle_init(struct hcasim_throttle *throttle,
			  const struct hcasim_settings *set);
u64 hcasim_throttle_delay(struct hcasim_throttle *throttle, u64 at_ns);
void hcasim_throttle_interrupt(struct hcasim_throttle *throttle, u64 now_ns);

/* debugfs.c */
void hcasim_debugfs_init(void);
void hcasim_debugfs_exit(void);
void hcasim_debugfs_add(struct hcasim_dev *dev);

#endif /* HCASIM_H */
