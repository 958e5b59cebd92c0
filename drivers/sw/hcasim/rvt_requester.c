// SPDX-License-Identifier: GPL-2.0
/*
 * The send side of an rdmavt QP. hfi1 runs the protocol on the host, from its
 * packet interrupt, and so does this: each QP has a timer that stands for that
 * interrupt. It hands the responder the requests that have arrived (s_cur
 * moves on), and completes those whose answer is back (s_last follows).
 *
 * rvt_ruc_loopback() is not used because it takes no time, moves neither the
 * PSNs nor the ACK ring, and takes s_lock and r_lock in the wrong order.
 */
#include "compat.h"
#include "rvt.h"

/* hfi1 lets packets wait this long for company, and so does the timer's slack. */
#define RECEIVE_MITIGATION_NS 840
#define RNR_RETRY_FOREVER 7
#define AETH_TIMER_SHIFT 24

struct request {
	struct hcasim_trip trip;
	enum ib_wc_status status;
};

struct requester {
	struct rvt_qp *qp;
	struct request *requests;	/* one for each slot of the send ring */
	bool halted;		/* behind a request that failed; under s_lock */
	spinlock_t timer_lock;	/* due_at_ns; innermost */
	u64 due_at_ns;
	/* Its callback never overlaps itself, so it alone moves the indices. */
	struct hrtimer timer;
};

static const struct hcasim_settings *settings(struct rvt_qp *qp)
{
	return to_hcasim_rvt(qp->ibqp.device)->settings;
}

static void wake_by(struct requester *requester, u64 at_ns)
{
	unsigned long flags;

	spin_lock_irqsave(&requester->timer_lock, flags);
	if (at_ns < requester->due_at_ns) {
		requester->due_at_ns = at_ns;
		hrtimer_start_range_ns(&requester->timer, ns_to_ktime(at_ns),
				       RECEIVE_MITIGATION_NS,
				       HRTIMER_MODE_ABS_PINNED_SOFT);
	}
	spin_unlock_irqrestore(&requester->timer_lock, flags);
}

/* If @at_ns has not come, arrange to be back when it has. */
static bool has_come(struct requester *requester, u64 at_ns, u64 now_ns)
{
	if (at_ns > now_ns)
		wake_by(requester, at_ns);
	return at_ns <= now_ns;
}

static bool is_local(const struct rvt_swqe *wqe)
{
	return wqe->wr.opcode == IB_WR_REG_MR || wqe->wr.opcode == IB_WR_LOCAL_INV;
}

/* rdmavt has done all but an invalidation that had to wait its turn. */
static enum ib_wc_status execute_local(struct rvt_qp *qp, struct rvt_swqe *wqe)
{
	int err;

	if (wqe->wr.send_flags & RVT_SEND_COMPLETION_ONLY)
		return IB_WC_SUCCESS;
	err = rvt_invalidate_rkey(qp, wqe->wr.ex.invalidate_rkey);
	atomic_dec(&qp->local_ops_pending);
	return err ? IB_WC_LOC_PROT_ERR : IB_WC_SUCCESS;
}

static struct rvt_swqe *next_to_send(struct rvt_qp *qp, u64 now_ns)
{
	const struct hcasim_faults *faults = &settings(qp)->faults;
	struct requester *requester = qp->priv;
	struct rvt_swqe *wqe;

	lockdep_assert_held(&qp->s_lock);
	if (qp->state != IB_QPS_RTS || qp->s_flags & RVT_S_WAIT_RNR ||
	    requester->halted || qp->s_cur == READ_ONCE(qp->s_head) ||
	    hcasim_fault_names(&faults->stall, &qp->ibqp) ||
	    (qp->remote_qpn && READ_ONCE(faults->stall) == qp->remote_qpn))
		return NULL;

	smp_rmb();	/* rdmavt writes the WQE, and then s_head */
	wqe = rvt_get_swqe_ptr(qp, qp->s_cur);
	if (hcasim_rvt_uses_ack_ring(wqe) &&
	    qp->s_num_rd_atomic >= min_t(u8, qp->s_max_rd_atomic,
					 HCASIM_RVT_MAX_READS))
		return NULL;
	if (!has_come(requester, requester->requests[qp->s_cur].trip.arrives_at_ns,
		      now_ns))
		return NULL;
	return wqe;
}

/* Whether a request that found no receive is to be tried again later. */
static bool retry_later(struct rvt_qp *qp)
{
	if (!qp->s_rnr_retry)
		return false;
	if (qp->s_rnr_retry_cnt < RNR_RETRY_FOREVER)
		qp->s_rnr_retry--;
	/* Both ends of a connection are normally given the same delay. */
	rvt_add_rnr_timer(qp, qp->r_min_rnr_timer << AETH_TIMER_SHIFT);
	return true;
}

static void record_sent(struct rvt_qp *qp, struct rvt_swqe *wqe,
			enum ib_wc_status status)
{
	struct requester *requester = qp->priv;

	requester->requests[qp->s_cur].status = status;
	requester->halted = status != IB_WC_SUCCESS;
	qp->s_cur = rvt_qp_swqe_incr(qp, qp->s_cur);
	qp->s_tail = qp->s_cur;
	qp->s_rnr_retry = qp->s_rnr_retry_cnt;
	qp->s_num_rd_atomic += hcasim_rvt_uses_ack_ring(wqe);
	if (is_local(wqe))
		return;
	qp->s_sending_hpsn = wqe->lpsn;
	qp->s_psn = wqe->lpsn + 1;
	qp->s_sending_psn = qp->s_psn;
}

static bool send_one(struct rvt_qp *qp, u64 now_ns)
{
	enum ib_wc_status status;
	struct rvt_swqe *wqe;
	bool sent;

	spin_lock_irq(&qp->s_lock);
	wqe = next_to_send(qp, now_ns);
	spin_unlock_irq(&qp->s_lock);
	if (!wqe)
		return false;

	/* A reset waits for this timer, so the WQE stays where it is. */
	status = is_local(wqe) ? execute_local(qp, wqe) :
				 hcasim_rvt_respond(qp, wqe);

	spin_lock_irq(&qp->s_lock);
	sent = status != IB_WC_RNR_RETRY_EXC_ERR ||
	       (qp->state == IB_QPS_RTS && !retry_later(qp));
	if (sent)
		record_sent(qp, wqe, status);
	spin_unlock_irq(&qp->s_lock);
	return sent;
}

/* The status of the oldest request, or a negative number if it has none yet. */
static int oldest_status(struct rvt_qp *qp, u64 now_ns)
{
	struct requester *requester = qp->priv;
	struct request *request = &requester->requests[qp->s_last];

	if (qp->state == IB_QPS_RESET || qp->s_last == READ_ONCE(qp->s_head))
		return -1;
	if (ib_rvt_state_ops[qp->state] & RVT_FLUSH_SEND)
		return hcasim_fault_names(&settings(qp)->faults.withhold_flush,
					  &qp->ibqp) ? -1 : IB_WC_WR_FLUSH_ERR;
	if (qp->s_last == qp->s_cur ||
	    !has_come(requester, request->trip.answered_at_ns, now_ns))
		return -1;
	return request->status;
}

static bool complete_one(struct rvt_qp *qp, u64 now_ns)
{
	bool answered = false;
	struct rvt_swqe *wqe;
	int status;

	spin_lock_irq(&qp->r_lock);
	spin_lock(&qp->s_lock);
	status = oldest_status(qp, now_ns);
	if (status >= 0) {
		smp_rmb();	/* as in next_to_send() */
		wqe = rvt_get_swqe_ptr(qp, qp->s_last);
		answered = !status && hcasim_rvt_uses_ack_ring(wqe);
		qp->s_num_rd_atomic -= answered;
		if (!status && !is_local(wqe))
			qp->s_last_psn = wqe->lpsn;
		rvt_send_complete(qp, wqe, status);
	}
	spin_unlock(&qp->s_lock);
	if (status > 0)
		rvt_rc_error(qp, IB_WC_WR_FLUSH_ERR);
	spin_unlock_irq(&qp->r_lock);

	if (answered)
		hcasim_rvt_retire_ack(qp);
	return status >= 0;
}

static enum hrtimer_restart packet_interrupt(struct hrtimer *timer)
{
	struct requester *requester = container_of(timer, struct requester, timer);
	u64 now_ns = ktime_get_ns();
	bool progress;

	spin_lock_irq(&requester->timer_lock);
	requester->due_at_ns = HCASIM_NEVER;
	spin_unlock_irq(&requester->timer_lock);

	do {
		progress = send_one(requester->qp, now_ns);
		progress |= complete_one(requester->qp, now_ns);
	} while (progress);
	return HRTIMER_NORESTART;
}

static int setup_wqe(struct rvt_qp *qp, struct rvt_swqe *wqe, bool *call_send)
{
	struct hcasim_rvt_dev *dev = to_hcasim_rvt(qp->ibqp.device);
	struct requester *requester = qp->priv;
	struct hcasim_trip *trip = &requester->requests[qp->s_head].trip;

	if (is_local(wqe))
		*trip = (struct hcasim_trip) {};
	else
		*trip = hcasim_link_cross(&dev->link, dev->settings,
					  qp->ibqp.qp_num, qp->remote_qpn,
					  wqe->wr.opcode == IB_WR_RDMA_READ,
					  wqe->length, ktime_get_ns());
	return 0;
}

/* Nothing that has just been posted can arrive sooner than this. */
static void do_send(struct rvt_qp *qp)
{
	wake_by(qp->priv, ktime_get_ns() + READ_ONCE(settings(qp)->link_latency_ns));
}

static bool schedule_send(struct rvt_qp *qp)
{
	do_send(qp);
	return true;
}

static void stop_send_queue(struct rvt_qp *qp)
{
	struct requester *requester = qp->priv;

	hrtimer_cancel(&requester->timer);
	spin_lock_irq(&requester->timer_lock);
	requester->due_at_ns = HCASIM_NEVER;
	spin_unlock_irq(&requester->timer_lock);
}

static void notify_qp_reset(struct rvt_qp *qp)
{
	struct requester *requester = qp->priv;

	requester->halted = false;
}

static void *qp_priv_alloc(struct rvt_dev_info *rdi, struct rvt_qp *qp)
{
	struct requester *requester = kzalloc(sizeof(*requester), GFP_KERNEL);

	if (!requester)
		return ERR_PTR(-ENOMEM);
	requester->qp = qp;
	requester->due_at_ns = HCASIM_NEVER;
	spin_lock_init(&requester->timer_lock);
	hrtimer_setup(&requester->timer, packet_interrupt, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED_SOFT);
	return requester;
}

static int qp_priv_init(struct rvt_dev_info *rdi, struct rvt_qp *qp,
			struct ib_qp_init_attr *init)
{
	struct requester *requester = qp->priv;

	if (init->qp_type != IB_QPT_RC && init->qp_type != IB_QPT_UC)
		return -EOPNOTSUPP;
	requester->requests = kvcalloc(qp->s_size, sizeof(struct request),
				       GFP_KERNEL);
	return requester->requests ? 0 : -ENOMEM;
}

static void qp_priv_free(struct rvt_dev_info *rdi, struct rvt_qp *qp)
{
	struct requester *requester = qp->priv;

	hrtimer_cancel(&requester->timer);
	kvfree(requester->requests);
	kfree(requester);
}

/* There are no wait lists or DMA engines to take a QP off. */
static void nothing_to_do(struct rvt_qp *qp)
{
}

/* The link loses nothing, so the retry timer that calls this never starts. */
static void notify_restart_rc(struct rvt_qp *qp, u32 psn, int wait)
{
}

void hcasim_rvt_set_requester(struct rvt_driver_provided *driver)
{
	driver->qp_priv_alloc = qp_priv_alloc;
	driver->qp_priv_init = qp_priv_init;
	driver->qp_priv_free = qp_priv_free;
	driver->setup_wqe = setup_wqe;
	driver->do_send = do_send;
	driver->schedule_send = schedule_send;
	driver->schedule_send_no_lock = schedule_send;
	driver->stop_send_queue = stop_send_queue;
	driver->notify_qp_reset = notify_qp_reset;
	driver->flush_qp_waiters = nothing_to_do;
	driver->quiesce_qp = nothing_to_do;
	driver->notify_error_qp = nothing_to_do;
	driver->notify_restart_rc = notify_restart_rc;
}
