// SPDX-License-Identifier: GPL-2.0
/*
 * Posting messages, and checking each one that arrives. A message's first word
 * is its sequence number, and the rest depend on that, its length and its QP.
 */
#include <linux/hash.h>

#include "load.h"

/* With bad_posts, one chain in this many ends in a request that must fail. */
#define BAD_POST_ODDS 8

static u64 pattern_of(const struct load_end *sender, u64 sequence, u32 bytes)
{
	return (sequence ^ (u64)bytes << 24 ^ (u64)sender->qpn << 40) *
	       GOLDEN_RATIO_64;
}

static u32 random_below(struct load_end *end, u32 limit)
{
	return prandom_u32_state(&end->random) % limit;
}

/* Whether the submitter is held up by something besides its window. */
static bool wants_all_news(struct load *load)
{
	/* Our counter before its flag; pairs with ask_for_all_news(). */
	smp_mb();
	return READ_ONCE(load->all_news);
}

void load_wake(struct load *load)
{
	/* Publishes the counters; pairs with take_progress(). */
	smp_store_release(&load->progressed, true);
	if (wq_has_sleeper(&load->submitter))
		wake_up(&load->submitter);
}

static void count_fault(struct load *load, atomic_t *faults)
{
	atomic_inc(faults);
	load_wake(load);
}

static bool wants_signal(struct load_end *end, u64 sequence, bool ends_chain)
{
	const struct load_settings *set = &end->load->set;

	/* Only a send's completion can end an operation of a stream. */
	if (ends_chain && set->mode != LOAD_REQUEST)
		return true;
	if (sequence + 1 - end->signalled >= READ_ONCE(set->signal))
		return true;
	return READ_ONCE(set->shuffle) && !random_below(end, 4);
}

static void fill(struct load_slot *slot)
{
	struct load *load = slot->end->load;
	u32 i, nr_words = load->set.size / sizeof(u64);
	u32 sabotage = READ_ONCE(load->set.sabotage);
	u64 pattern, sequence = slot->sequence;

	if (unlikely(sabotage))
		sequence += (sabotage == LOAD_SABOTAGE_LOST) -
			    (sabotage == LOAD_SABOTAGE_DUPLICATED);
	if (READ_ONCE(load->set.shuffle))
		nr_words = 1 + random_below(slot->end, nr_words);
	slot->sge.length = load_header_bytes(load) + nr_words * sizeof(u64);
	pattern = pattern_of(slot->end, sequence, slot->sge.length);

	ib_dma_sync_single_for_cpu(load->ibdev, slot->sge.addr,
				   slot->sge.length, DMA_BIDIRECTIONAL);
	slot->words[0] = sequence;
	for (i = 1; i < nr_words; i++)
		slot->words[i] = pattern + i;
	if (unlikely(sabotage == LOAD_SABOTAGE_CORRUPT))
		slot->words[nr_words - 1] ^= 1;
	if (unlikely(sabotage == LOAD_SABOTAGE_KEY))
		slot->sge.lkey = ~load->pd->local_dma_lkey;
	ib_dma_sync_single_for_device(load->ibdev, slot->sge.addr,
				      slot->sge.length, DMA_BIDIRECTIONAL);
}

static struct ib_send_wr *next_send(struct load_end *end, bool ends_chain)
{
	struct load_slot *slot = load_send_slot(end, end->sent);

	slot->sequence = end->sent;
	fill(slot);
	slot->wr = (struct ib_send_wr) {
		.wr_cqe = &slot->cqe,
		.sg_list = &slot->sge,
		.num_sge = 1,
		.opcode = IB_WR_SEND,
	};
	if (wants_signal(end, slot->sequence, ends_chain)) {
		slot->wr.send_flags = IB_SEND_SIGNALED;
		end->signalled = slot->sequence + 1;
	}
	end->sent++;
	return &slot->wr;
}

/* Post the end's next @count messages as one chain. The ring must have room. */
void load_post_sends(struct load_end *end, u32 count)
{
	static struct ib_send_wr too_many_sges = {
		.opcode = IB_WR_SEND,
		.send_flags = IB_SEND_SIGNALED,
		.num_sge = INT_MAX,
	};
	const struct ib_send_wr *refused = NULL;
	struct ib_send_wr *chain, **tail = &chain;
	struct load *load = end->load;
	bool bad;

	while (count--) {
		*tail = next_send(end, !count);
		tail = &(*tail)->next;
	}
	bad = READ_ONCE(load->set.bad_posts) && !random_below(end, BAD_POST_ODDS);
	*tail = bad ? &too_many_sges : NULL;

	if (ib_post_send(end->qp, chain, &refused) ?
	    refused != &too_many_sges : bad)
		count_fault(load, &load->errors);
}

int load_post_recv(struct load_slot *slot)
{
	struct ib_recv_wr wr = {
		.wr_cqe = &slot->cqe,
		.sg_list = &slot->sge,
		.num_sge = 1,
	};

	ib_dma_sync_single_for_device(slot->end->load->ibdev, slot->sge.addr,
				      slot->sge.length, DMA_BIDIRECTIONAL);
	return ib_post_recv(slot->end->qp, &wr, NULL);
}

/* Answer the requests that have come, as far as the send ring allows. */
static void respond(struct load_end *server)
{
	const struct load_settings *set = &server->load->set;

	while (set->mode == LOAD_REQUEST && server->sent < server->received &&
	       server->sent - server->retired < set->ring)
		load_post_sends(server, 1);
}

static bool is_intact(const struct load_slot *slot, u32 bytes)
{
	u64 pattern = pattern_of(slot->end->peer, slot->words[0], bytes);
	u32 i, header_bytes = load_header_bytes(slot->end->load);

	if (bytes <= header_bytes || bytes > slot->sge.length || bytes % sizeof(u64))
		return false;
	for (i = 1; i < (bytes - header_bytes) / sizeof(u64); i++)
		if (slot->words[i] != pattern + i)
			return false;
	return true;
}

static void take_message(struct load_slot *slot, const struct ib_wc *wc)
{
	struct load_end *end = slot->end;
	struct load *load = end->load;

	ib_dma_sync_single_for_cpu(load->ibdev, slot->sge.addr,
				   slot->sge.length, DMA_BIDIRECTIONAL);
	if (!is_intact(slot, wc->byte_len))
		count_fault(load, &load->corrupt);
	else if (slot->words[0] < end->received)
		count_fault(load, &load->duplicated);
	else if (slot->words[0] > end->received)
		count_fault(load, &load->lost);

	if (!(end->side == LOAD_SERVER && READ_ONCE(load->set.starve)) &&
	    load_post_recv(slot))
		count_fault(load, &load->errors);
	WRITE_ONCE(end->received, end->received + 1);

	if (end->side == LOAD_CLIENT || wants_all_news(load))
		load_wake(load);
}

static void take_send_completion(struct load_slot *slot)
{
	struct load_end *end = slot->end;
	struct load *load = end->load;

	if (slot->sequence < end->retired)
		count_fault(load, &load->duplicated);
	WRITE_ONCE(end->retired, slot->sequence + 1);

	/* A client that awaits responses need not hear of its sends. */
	if (end->side == LOAD_CLIENT &&
	    (load->set.mode != LOAD_REQUEST || wants_all_news(load)))
		load_wake(load);
}

static void handle(const struct ib_wc *wc, bool is_receive)
{
	struct load_slot *slot = container_of(wc->wr_cqe, struct load_slot, cqe);
	struct load_end *end = slot->end;
	struct load *load = end->load;

	if (unlikely(READ_ONCE(load->set.stuck)) && end->side == LOAD_CLIENT)
		wait_event_idle(load->unstuck, !READ_ONCE(load->set.stuck));

	rcu_read_lock();
	if (unlikely(READ_ONCE(load->closing)))
		goto out;
	if (unlikely(wc->status != IB_WC_SUCCESS)) {
		count_fault(load, &load->errors);
		goto out;
	}
	if (is_receive)
		take_message(slot, wc);
	else
		take_send_completion(slot);
	if (end->side == LOAD_SERVER)
		respond(end);
out:
	rcu_read_unlock();
}

void load_send_done(struct ib_cq *cq, struct ib_wc *wc)
{
	handle(wc, false);
}

void load_recv_done(struct ib_cq *cq, struct ib_wc *wc)
{
	handle(wc, true);
}
