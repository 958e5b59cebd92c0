// SPDX-License-Identifier: GPL-2.0
/* Commands that post, poll and arm. Times are counted from the last "send". */
#include <linux/delay.h>
#include <linux/scatterlist.h>

#include "probe.h"

#define IMMEDIATE 0x1234

static int split(struct probe *probe, int side, const struct probe_args *args,
		 struct ib_sge *sges)
{
	u64 start = args->flags & IB_SEND_INLINE ? (uintptr_t)probe->buffers[side] :
						   probe->dma_addresses[side];
	u32 done = 0, i;

	if (!probe->qps[side] || args->sges > PROBE_MAX_SGES)
		return -ERANGE;
	for (i = 0; i < args->sges; i++) {
		sges[i].addr = start + done;
		sges[i].length = (args->len - done) / (args->sges - i);
		sges[i].lkey = probe->pd->local_dma_lkey ^ args->lkey_xor;
		done += sges[i].length;
	}
	return 0;
}

/* register [len=] [access=]: the start of the responder's buffer */
int probe_register(struct probe *probe, const struct probe_args *args)
{
	struct ib_reg_wr wr = {
		.wr.opcode = IB_WR_REG_MR,
		.mr = probe->mr,
		.key = probe->mr->rkey,
		.access = args->access,
	};
	struct scatterlist sg;

	sg_init_one(&sg, probe->buffers[RESPONDER], args->len);
	sg_dma_address(&sg) = probe->dma_addresses[RESPONDER];
	sg_dma_len(&sg) = args->len;
	if (!probe->qps[RESPONDER] || ib_map_mr_sg(probe->mr, &sg, 1, NULL, PAGE_SIZE) != 1)
		return -EIO;
	return ib_post_send(probe->qps[RESPONDER], &wr.wr, NULL);
}

/* recv [n=] [len=] [sges=] [lkey_xor=] [srq_limit=] */
int probe_recv(struct probe *probe, const struct probe_args *args)
{
	struct ib_sge sges[PROBE_MAX_SGES];
	struct ib_recv_wr wr = { .sg_list = sges, .num_sge = args->sges };
	struct ib_srq_attr limit = { .srq_limit = args->srq_limit };
	int err = split(probe, RESPONDER, args, sges);
	u32 i;

	for (i = 0; i < args->n && !err; i++) {
		wr.wr_id = ++probe->nr_posted;
		err = probe->srq ? ib_post_srq_recv(probe->srq, &wr, NULL) :
				   ib_post_recv(probe->qps[RESPONDER], &wr, NULL);
	}
	if (!err && probe->srq && args->srq_limit)
		err = ib_modify_srq(probe->srq, &limit, IB_SRQ_LIMIT);
	return err;
}

/* Poll both CQs without pause, and say when each last gave something. */
static void spin(struct probe *probe, u32 wanted)
{
	u64 seen_at_ns[NR_CQS] = { probe->sent_at_ns, probe->sent_at_ns };
	struct ib_wc wc;
	int i;

	while (wanted && ktime_get_ns() - probe->sent_at_ns < NSEC_PER_SEC) {
		for (i = 0; i < NR_CQS; i++) {
			if (ib_poll_cq(probe->cqs[i].cq, 1, &wc) != 1)
				continue;
			seen_at_ns[i] = ktime_get_ns();
			wanted--;
		}
	}
	probe_reply(probe, "send_ns %llu recv_ns %llu",
		    seen_at_ns[SEND_CQ] - probe->sent_at_ns,
		    seen_at_ns[RECV_CQ] - probe->sent_at_ns);
}

/* Other commands may run meanwhile, and destroy the QP once it has completed. */
static int post_unlocked(struct ib_qp *qp, const struct ib_send_wr *wr)
{
	int err;

	mutex_unlock(&probe_mutex);
	err = ib_post_send(qp, wr, NULL);
	mutex_lock(&probe_mutex);
	return err;
}

/*
 * send [side=] [op=] [n=] [len=] [sges=] [flags=] [offset=] [key_xor=] [lkey_xor=]
 *      [group=] [gap_usecs=] [rearm=] [spin=COMPLETIONS] [unlocked=]
 */
int probe_send(struct probe *probe, const struct probe_args *args)
{
	struct ib_sge sges[PROBE_MAX_SGES];
	struct ib_rdma_wr wr = {
		.wr.opcode = args->op,
		.wr.send_flags = args->flags,
		.wr.sg_list = sges,
		.wr.num_sge = args->sges,
		.wr.ex.imm_data = cpu_to_be32(IMMEDIATE),
		.remote_addr = probe->mr->iova + args->offset,
		.rkey = probe->mr->rkey ^ args->key_xor,
	};
	int err = split(probe, args->side, args, sges);
	u32 i;

	if (args->op == IB_WR_REG_MR)
		return -ERANGE;
	if (args->op == IB_WR_SEND_WITH_INV || args->op == IB_WR_LOCAL_INV)
		wr.wr.ex.invalidate_rkey = wr.rkey;
	if (args->group)
		probe_group_mac(args->group, probe->buffers[args->side]);

	if (args->unlocked)
		return err ?: post_unlocked(probe->qps[args->side], &wr.wr);

	probe->sent_at_ns = ktime_get_ns();
	for (i = 0; i < args->n && !err; i++) {
		if (i && args->gap_usecs)
			fsleep(args->gap_usecs);
		if (args->rearm)
			ib_req_notify_cq(probe->cqs[RECV_CQ].cq, IB_CQ_NEXT_COMP);
		wr.wr.wr_id = ++probe->nr_posted;
		err = ib_post_send(probe->qps[args->side], &wr.wr, NULL);
	}
	if (!err && args->spin)
		spin(probe, args->spin);
	return err;
}

/* poll [cq=] [n=] [wait_ms=]: wait for n completions, and take any others too */
int probe_poll(struct probe *probe, const struct probe_args *args)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(args->wait_ms);
	struct ib_wc wc, last = {};
	bool ordered = true;
	u32 count = 0;
	int found;

	while ((found = ib_poll_cq(probe->cqs[args->cq].cq, 1, &wc)) ||
	       (count < args->n && time_before(jiffies, deadline))) {
		if (found < 0)
			return found;
		if (!found) {
			fsleep(USEC_PER_MSEC);
			continue;
		}
		ordered &= wc.wr_id > last.wr_id;
		last = wc;
		count++;
	}
	probe_reply(probe, "n %u ordered %d status %d opcode %d len %u flags %d imm %#x",
		    count, ordered, last.status, last.opcode, last.byte_len,
		    last.wc_flags, be32_to_cpu(last.ex.imm_data));
	return 0;
}

/* compare: how far the buffers agree, and whether the responder's is untouched */
int probe_compare(struct probe *probe, const struct probe_args *args)
{
	const u8 *received = probe->buffers[RESPONDER];

	probe_reply(probe, "equal %d rest_untouched %d",
		    !memcmp(probe->buffers[REQUESTER], received, args->len),
		    !memchr_inv(received + args->len, 0,
				PROBE_BUFFER_BYTES - args->len));
	return 0;
}

/* arm [cq=] flags= */
int probe_arm(struct probe *probe, const struct probe_args *args)
{
	int result = ib_req_notify_cq(probe->cqs[args->cq].cq, args->flags);

	probe_reply(probe, "result %d", result);
	return min(result, 0);
}

/* moderate [cq=] [count=] [usecs=] */
int probe_moderate(struct probe *probe, const struct probe_args *args)
{
	u64 started_at_ns = ktime_get_ns();
	int err;

	err = rdma_set_cq_moderation(probe->cqs[args->cq].cq, args->count,
				     args->usecs);
	probe_reply(probe, "took_ns %llu", ktime_get_ns() - started_at_ns);
	return err;
}

/* events [cq=] [n=] [wait_ms=]: wait until there have been n since "open" */
int probe_events(struct probe *probe, const struct probe_args *args)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(args->wait_ms);
	struct probe_cq *cq = &probe->cqs[args->cq];
	u32 count;

	/* Pairs with completion_event(). */
	while ((count = smp_load_acquire(&cq->nr_events)) < args->n &&
	       time_before(jiffies, deadline))
		fsleep(USEC_PER_MSEC);

	probe_reply(probe, "n %u context %s event_ns %lld gap_ns %llu async %lu",
		    count, cq->context, cq->event_at_ns - probe->sent_at_ns,
		    cq->event_at_ns - cq->previous_event_at_ns,
		    READ_ONCE(probe->async_events));
	return 0;
}
