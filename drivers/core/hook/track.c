// SPDX-License-Identifier: GPL-2.0
/*
 * Following ib_core's objects from birth to death: each step is taken here, by
 * every layer in turn. Without memory there is no record, and an object works
 * as it would without ib_dim.
 */
#include <linux/slab.h>
#include <rdma/ib_addr.h>

#include "compat.h"
#include "handler.h"
#include "health/recorder.h"
#include "health/watchdog.h"
#include "moderate/kernel_dim.h"
#include "moderate/moderate.h"
#include "object/grace.h"
#include "object/restrack.h"
#include "track.h"

#define SEARCH_DELAY_JIFFIES (HZ / 4)

/* A record is found, and freed, by its first member. */
static_assert(!offsetof(struct ib_dim_watched_cq, mcq.cq.entry));
static_assert(!offsetof(struct ib_dim_watched_qp, mqp.qp.entry));

/* The promised bounds, checked by "make lint": debug options and RT inflate locks. */
#ifdef __CHECKER__
static_assert(sizeof(struct ib_dim_watched_cq) <= SZ_2K);
static_assert(sizeof(struct ib_dim_watched_qp) <= SZ_1K);
#endif

static struct ib_dim_cq *record_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq, bool is_new)
{
	struct ib_dim_watched_cq *wcq = dev->leaving ? NULL : kzalloc(sizeof(*wcq), GFP_KERNEL);

	if (!wcq)
		return NULL;
	ib_dim_watchdog_init_cq(wcq);
	ib_dim_moderate_init_cq(&wcq->mcq, ibcq, is_new);
	ib_dim_cq_add(&wcq->mcq.cq, dev, ibcq);
	return &wcq->mcq.cq;
}

/* Find or make the record of a CQ that the caller keeps alive. */
struct ib_dim_cq *ib_dim_track_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq)
{
	return ib_dim_cq_find(ibcq) ?: record_cq(dev, ibcq, false);
}

/* From inside ib_alloc_cq(), so that whatever its consumer sets will be seen. */
void ib_dim_track_new_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq)
{
	mutex_lock(&dev->lock);
	if (to_hdev(dev)->wrapped && !ib_dim_cq_find(ibcq))
		record_cq(dev, ibcq, true);
	mutex_unlock(&dev->lock);
}

void ib_dim_untrack_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq)
{
	struct ib_dim_cq *cq;

	ib_dim_cq_cancel_poller(ibcq);
	mutex_lock(&dev->lock);
	cq = ib_dim_cq_find(ibcq);
	/* ib_core refuses to destroy a CQ that a QP still uses. */
	if (cq && !WARN_ON_ONCE(cq->nr_qp_ends)) {
		ib_dim_moderate_retire_cq(to_mcq(cq));
		ib_dim_cq_remove(cq);
	}
	mutex_unlock(&dev->lock);
}

static void attach_if_managed(struct ib_dim_cq *cq)
{
	if (ib_dim_is_attached(to_mcq(cq)) || ib_dim_cq_why_left_alone(cq->ibcq))
		return;
	ib_dim_wrap_handler(cq);
	ib_dim_moderate_attach(to_mcq(cq));
}

static void detach_if_last(struct ib_dim_cq *cq, const struct ib_dim_qp *leaving)
{
	unsigned int nr_ends = (leaving->send_cq == cq) + (leaving->recv_cq == cq);

	if (!ib_dim_is_attached(to_mcq(cq)) || cq->nr_qp_ends > nr_ends)
		return;
	ib_dim_moderate_detach(to_mcq(cq));
	ib_dim_unwrap_handler(cq);
}

/* @attr is NULL for a QP that was made without us. */
static bool track_qp(struct ib_dim_dev *dev, struct ib_qp *ibqp,
		     const struct ib_qp_init_attr *attr)
{
	struct ib_cq *send_ibcq = attr ? attr->send_cq : ibqp->send_cq;
	struct ib_cq *recv_ibcq = attr ? attr->recv_cq : ibqp->recv_cq;
	struct ib_dim_cq *send_cq, *recv_cq;
	struct ib_dim_watched_qp *wqp;

	if (dev->leaving || !ib_dim_qp_can_be_counted(ibqp) || !send_ibcq)
		return false;
	wqp = kzalloc(sizeof(*wqp), GFP_KERNEL);
	if (!wqp)
		return false;
	ib_dim_watchdog_init_qp(wqp);
	send_cq = ib_dim_track_cq(dev, send_ibcq);
	recv_cq = ib_dim_track_cq(dev, recv_ibcq ?: send_ibcq);
	if (!send_cq || !recv_cq || ib_dim_qp_add(&wqp->mqp.qp, ibqp, attr, send_cq, recv_cq)) {
		kfree(wqp);
		return false;
	}

	if (!attr) {
		ib_dim_kernel_dim_await_command(to_mcq(send_cq));
		ib_dim_kernel_dim_await_command(to_mcq(recv_cq));
	}
	attach_if_managed(send_cq);
	attach_if_managed(recv_cq);
	return true;
}

static void untrack_qp(struct ib_dim_qp *qp)
{
	detach_if_last(qp->send_cq, qp);
	detach_if_last(qp->recv_cq, qp);
	ib_dim_moderate_qp_stopped(to_mqp(qp));
	ib_dim_qp_remove(qp);
}

static void untrack_qp_when_unpinned(struct ib_dim_dev *dev, const struct ib_qp *ibqp)
{
	struct ib_dim_qp *qp = ib_dim_qp_find_unpinned(dev, ibqp);

	if (qp)
		untrack_qp(qp);
}

void ib_dim_track_new_qp(struct ib_dim_dev *dev, struct ib_qp *ibqp,
			 const struct ib_qp_init_attr *attr)
{
	mutex_lock(&dev->lock);
	if (!track_qp(dev, ibqp, attr))
		ib_dim_srq_lose_count(ibqp->srq);
	mutex_unlock(&dev->lock);
}

static void search_later(struct ib_dim_dev *dev)
{
	queue_delayed_work(system_dfl_wq, &to_hdev(dev)->search, SEARCH_DELAY_JIFFIES);
}

/* From any context. Its creation overlapped our loading, or there was no memory. */
void ib_dim_track_unknown_qp(struct ib_dim_dev *dev, struct ib_qp *ibqp)
{
	if (ib_dim_qp_can_be_counted(ibqp) && ibqp->res.valid)
		search_later(dev);
}

static void note_peer(struct ib_dim_dev *dev, const struct ib_qp *ibqp,
		      const struct sockaddr_storage *peer)
{
	struct ib_dim_qp *qp;

	mutex_lock(&dev->lock);
	qp = ib_dim_qp_find(ibqp);
	if (qp)
		ib_dim_qp_note_peer(qp, peer);
	mutex_unlock(&dev->lock);
}

void ib_dim_track_connection(struct ib_dim_dev *dev, u32 qpn,
			     const struct sockaddr_storage *peer)
{
	struct rdma_restrack_entry *res;

	res = rdma_restrack_get_byid(dev->ibdev, RDMA_RESTRACK_QP, qpn);
	if (IS_ERR(res))
		return;
	note_peer(dev, container_of(res, struct ib_qp, res), peer);
	rdma_restrack_put(res);
}

/* irdma does not give a path back when it is asked. */
void ib_dim_track_path(struct ib_dim_dev *dev, struct ib_qp *ibqp,
		       const struct rdma_ah_attr *path)
{
	struct sockaddr_storage peer = {};

	if (path->type != RDMA_AH_ATTR_TYPE_ROCE || !ib_dim_qp_can_be_counted(ibqp))
		return;
	rdma_gid2ip((struct sockaddr *)&peer, &path->grh.dgid);
	note_peer(dev, ibqp, &peer);
}

void ib_dim_track_qp_state(struct ib_qp *ibqp, enum ib_qp_state state)
{
	struct ib_dim_qp *qp = ib_dim_qp_find(ibqp);

	if (!qp)
		return;
	ib_dim_rings_follow_state(&qp->rings, state);
	if (state != IB_QPS_ERR && state != IB_QPS_RESET)
		return;
	ib_dim_atomic_begin();
	ib_dim_moderate_qp_stopped(to_mqp(qp));
	ib_dim_atomic_end();
}

void ib_dim_untrack_qp(struct ib_dim_dev *dev, struct ib_qp *ibqp)
{
	struct ib_dim_qp *qp;

	mutex_lock(&dev->lock);
	qp = ib_dim_qp_find(ibqp);
	if (qp)
		ib_dim_recorder_note_failure(qp);
	untrack_qp_when_unpinned(dev, ibqp);
	mutex_unlock(&dev->lock);
}

void ib_dim_track_new_srq(struct ib_dim_dev *dev, struct ib_srq *ibsrq, u32 size)
{
	mutex_lock(&dev->lock);
	ib_dim_srq_add(dev, ibsrq, size);
	mutex_unlock(&dev->lock);
}

void ib_dim_untrack_srq(struct ib_dim_dev *dev, struct ib_srq *ibsrq)
{
	struct ib_dim_srq *srq;

	mutex_lock(&dev->lock);
	srq = ib_dim_srq_find(ibsrq);
	if (srq)
		ib_dim_srq_remove(srq);
	mutex_unlock(&dev->lock);
}

static void adopt_unknown_qps(struct ib_dim_dev *dev)
{
	struct rdma_restrack_entry *res;
	unsigned long id;

	for (id = 0; (res = ib_dim_restrack_next(dev->ibdev, RDMA_RESTRACK_QP, &id)); id++) {
		struct ib_qp *ibqp = container_of(res, struct ib_qp, res);

		if (!ib_dim_qp_find(ibqp))
			track_qp(dev, ibqp, NULL);
		rdma_restrack_put(res);
		cond_resched();
	}
}

/* A destroyer that got past the wrapper waits for this; see ib_dim_qp_add(). */
static void release_destroyed_qps(struct ib_dim_dev *dev)
{
	struct ib_dim_qp *qp, *next;

	list_for_each_entry_safe(qp, next, &dev->qps, dev_node) {
		if (!qp->holds_restrack)
			continue;
		if (READ_ONCE(qp->ibqp->res.valid) || qp->pins)
			search_later(dev);
		else
			untrack_qp(qp);
	}
}

static void track_all(struct ib_dim_dev *dev)
{
	mutex_lock(&dev->lock);
	if (to_hdev(dev)->wrapped && !dev->leaving) {
		adopt_unknown_qps(dev);
		release_destroyed_qps(dev);
	}
	mutex_unlock(&dev->lock);
}

static void search(struct work_struct *work)
{
	track_all(&container_of(work, struct ib_dim_hooked_dev, search.work)->wdev.mdev.dev);
}

void ib_dim_track_init(struct ib_dim_hooked_dev *hdev)
{
	INIT_DELAYED_WORK(&hdev->search, search);
}

/* Every wrapper is in place, so no object can go without our noticing. */
void ib_dim_track_start(struct ib_dim_dev *dev)
{
	mutex_lock(&dev->lock);
	to_hdev(dev)->wrapped = true;
	ib_dim_moderate_follow_switch(to_mdev(dev));
	mutex_unlock(&dev->lock);
	track_all(dev);
}

/* The device is leaving, and its wrappers are still in place. */
void ib_dim_untrack_all(struct ib_dim_dev *dev)
{
	struct ib_dim_srq *srq, *next_srq;
	struct ib_dim_qp *qp;
	struct ib_dim_cq *cq;

	mutex_lock(&dev->lock);
	while ((qp = list_first_entry_or_null(&dev->qps, struct ib_dim_qp, dev_node))) {
		untrack_qp_when_unpinned(dev, qp->ibqp);
		cond_resched();
	}
	list_for_each_entry_safe(srq, next_srq, &dev->srqs, dev_node)
		ib_dim_srq_remove(srq);
	list_for_each_entry(cq, &dev->cqs, dev_node)
		ib_dim_moderate_retire_cq(to_mcq(cq));
	ib_dim_cq_disown_all(dev);
	mutex_unlock(&dev->lock);
}

/* The last wrapper has returned. */
void ib_dim_track_stop(struct ib_dim_dev *dev)
{
	cancel_delayed_work_sync(&to_hdev(dev)->search);
	ib_dim_cq_free_all(dev);
}
