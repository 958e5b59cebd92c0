// SPDX-License-Identifier: GPL-2.0
/*
 * The submitter. Like an application, it fills its window, sleeps, and learns
 * that an operation has ended only once it has been woken and has run.
 */
#include <linux/sched/signal.h>

#include "load.h"

#define NEVER U64_MAX

struct run {
	struct load *load;
	u64 began_ns;
	u64 now_ns;
	u64 progressed_ns;
	u64 thinks_until_ns;	/* or 0 */
	u32 burst_left;
	u32 turn;		/* the connection to try first */
	u64 submitted;
};

static u64 in_flight(const struct run *run)
{
	return run->submitted - run->load->latency.samples;
}

static void reap(struct run *run, struct load_connection *conn)
{
	struct load_end *client = &conn->ends[LOAD_CLIENT];
	struct load *load = run->load;
	u64 ended = load->set.mode == LOAD_REQUEST ? READ_ONCE(client->received) :
						     READ_ONCE(client->retired);
	struct load_slot *slot;

	if (conn->finished == ended)
		return;
	run->now_ns = ktime_get_ns();
	run->progressed_ns = run->now_ns;
	for (; conn->finished < ended; conn->finished++) {
		slot = load_send_slot(client, conn->finished);
		load_latency_add(&load->latency, run->now_ns - slot->posted_at_ns);
	}
}

static void ask_for_all_news(struct load *load)
{
	/* Look again before sleeping; pairs with wants_all_news(). */
	if (!xchg(&load->all_news, true))
		WRITE_ONCE(load->progressed, true);
}

/*
 * A stream learns of the receiver's free buffers through memory, since running
 * out of them is fatal on iWARP.
 */
static u32 room(struct load *load, struct load_connection *conn, bool *blocked)
{
	struct load_end *client = &conn->ends[LOAD_CLIENT];
	s64 window = READ_ONCE(load->set.depth) - (client->sent - conn->finished);
	u64 oldest = READ_ONCE(client->retired);
	u32 slots;

	if (window <= 0)
		return 0;
	oldest = min(oldest, READ_ONCE(client->peer->received));
	slots = load->set.ring - (client->sent - oldest);
	*blocked |= !slots;
	return min_t(u32, window, slots);
}

static u64 left_to_submit(const struct run *run)
{
	const struct load_settings *set = &run->load->set;
	u64 count = READ_ONCE(set->count) ?: NEVER;
	u64 msecs = READ_ONCE(set->msecs);

	if (READ_ONCE(set->stop) ||
	    (msecs && run->now_ns - run->began_ns >= msecs * NSEC_PER_MSEC))
		return 0;
	return count - min(count, run->submitted);
}

/* Thinking begins once there is room, and comes before each burst. */
static u32 allowed_by_thinking(struct run *run)
{
	struct load *load = run->load;
	u32 think_ns = READ_ONCE(load->set.think_usecs) * NSEC_PER_USEC;

	if (!think_ns) {
		run->thinks_until_ns = 0;
		return U32_MAX;
	}
	if (!run->burst_left && !run->thinks_until_ns) {
		if (READ_ONCE(load->set.think))
			think_ns = prandom_u32_state(&load->random) % (2 * think_ns);
		run->thinks_until_ns = run->now_ns + think_ns;
	}
	if (!run->burst_left && run->now_ns >= run->thinks_until_ns) {
		run->thinks_until_ns = 0;
		run->burst_left = READ_ONCE(load->set.burst);
	}
	return run->burst_left;
}

/* Return: whether anything was posted. */
static bool submit(struct run *run, struct load_connection *conn, bool *blocked)
{
	struct load_end *client = &conn->ends[LOAD_CLIENT];
	struct load *load = run->load;
	u32 i, count = min_t(u64, left_to_submit(run), U32_MAX);

	count = count ? min(count, room(load, conn, blocked)) : 0;
	count = count ? min(count, allowed_by_thinking(run)) : 0;
	if (!count)
		return false;
	count = READ_ONCE(load->set.shuffle) ?
		1 + prandom_u32_state(&load->random) % count : 1;

	run->now_ns = ktime_get_ns();
	if (!in_flight(run))
		run->progressed_ns = run->now_ns;
	for (i = 0; i < count; i++)
		load_send_slot(client, client->sent + i)->posted_at_ns = run->now_ns;
	run->submitted += count;
	run->burst_left -= min(run->burst_left, count);
	load_post_sends(client, count);
	return true;
}

/* Visit each connection once. Return: whether there may be more to do at once. */
static bool take_turns(struct run *run, bool *blocked)
{
	struct load *load = run->load;
	u32 i, at = run->turn;
	bool posted = false;

	for (i = 0; i < load->set.qps; i++) {
		struct load_connection *conn = &load->connections[at];

		if (++at == load->set.qps)
			at = 0;
		reap(run, conn);
		if (submit(run, conn, blocked)) {
			posted = true;
			run->turn = at;
		}
	}
	return posted;
}

static u64 undelivered(struct load *load)
{
	u64 count = 0;
	u32 i;

	for (i = 0; i < load->set.qps; i++) {
		struct load_end *client = &load->connections[i].ends[LOAD_CLIENT];

		count += client->sent - READ_ONCE(client->peer->received);
	}
	return count;
}

static void take_progress(struct load *load)
{
	/* Before the counters are read; pairs with load_wake(). */
	smp_store_mb(load->progressed, false);
}

static void sleep(struct run *run)
{
	struct load *load = run->load;
	ktime_t until = run->thinks_until_ns;
	DEFINE_WAIT(wait);

	if (load->set.poll == IB_POLL_DIRECT) {
		load_cqs_poll_directly(load);
		return;
	}
	prepare_to_wait(&load->submitter, &wait, TASK_KILLABLE | TASK_NOLOAD);
	if (!READ_ONCE(load->progressed))
		schedule_hrtimeout(until ? &until : NULL, HRTIMER_MODE_ABS);
	finish_wait(&load->submitter, &wait);
}

static bool has_faults(struct load *load)
{
	return atomic_read(&load->errors) || atomic_read(&load->lost) ||
	       atomic_read(&load->duplicated) || atomic_read(&load->corrupt);
}

static bool out_of_patience(const struct run *run)
{
	u64 msecs = READ_ONCE(run->load->set.patience_msecs);

	return run->now_ns - run->progressed_ns > msecs * NSEC_PER_MSEC;
}

/* Return: one word for how it ended. */
static const char *drive(struct run *run)
{
	struct load *load = run->load;

	for (;;) {
		bool blocked = false;

		cond_resched();
		take_progress(load);
		if (READ_ONCE(load->closing))
			return "removed";
		if (has_faults(load))
			return "failed";
		if (fatal_signal_pending(current))
			return "interrupted";

		run->now_ns = ktime_get_ns();
		if (take_turns(run, &blocked))
			continue;
		if (!left_to_submit(run)) {
			run->thinks_until_ns = 0;
			if (!in_flight(run) && !undelivered(load))
				return has_faults(load) ? "failed" : "ok";
			blocked = !in_flight(run);
		}
		if ((blocked || in_flight(run)) && out_of_patience(run)) {
			atomic_add(max(in_flight(run), undelivered(load)), &load->lost);
			return "failed";
		}
		if (blocked)
			ask_for_all_news(load);
		else
			WRITE_ONCE(load->all_news, false);
		sleep(run);
	}
}

/* A timeout at each sleep would be a cost that an application does not have. */
static void check_patience(struct work_struct *work)
{
	struct load *load = container_of(work, struct load, patience.work);

	load_wake(load);
	schedule_delayed_work(&load->patience, HZ / 2);
}

static void write_report(struct load *load, const char *result, u64 elapsed_ns)
{
	const struct load_latency *latency = &load->latency;

	load->report_len = scnprintf(load->report, sizeof(load->report),
				     "result %s operations %llu elapsed-ns %llu p50-ns %llu p99-ns %llu p99.99-ns %llu max-ns %llu lost %d duplicated %d corrupt %d errors %d\n",
				     result, latency->samples, elapsed_ns,
				     load_latency_at(latency, 500000),
				     load_latency_at(latency, 990000),
				     load_latency_at(latency, 999900),
				     latency->max_ns, atomic_read(&load->lost),
				     atomic_read(&load->duplicated),
				     atomic_read(&load->corrupt),
				     atomic_read(&load->errors));
}

/* Run the load in the calling task, and leave its report. */
void load_run(struct load *load)
{
	struct run run = { .load = load };
	const char *result = "removed";
	u32 i;

	lockdep_assert_held(&load->run_lock);

	/* A run that was interrupted may have left operations under way. */
	for (i = 0; load->ibdev && i < load->set.qps; i++)
		run.submitted += load->connections[i].ends[LOAD_CLIENT].sent -
				 load->connections[i].finished;
	memset(&load->latency, 0, sizeof(load->latency));
	INIT_DELAYED_WORK(&load->patience, check_patience);
	schedule_delayed_work(&load->patience, HZ / 2);

	run.began_ns = ktime_get_ns();
	run.progressed_ns = run.began_ns;
	if (load->ibdev)
		result = drive(&run);
	write_report(load, result, ktime_get_ns() - run.began_ns);

	cancel_delayed_work_sync(&load->patience);
	WRITE_ONCE(load->set.stop, 0);
}
