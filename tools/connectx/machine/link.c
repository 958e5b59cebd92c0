// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping two counted clocks in step
 *
 * A frame arrives at least the sender's latency after it was sent. Each side
 * promises a time before which it sends nothing unprompted: the present if its
 * guest is busy, and its next timer if not. So nothing can reach us before
 *
 *	min(the peer's promise, arrival of the first frame that it has not taken)
 *	+ the peer's latency
 *
 * and our clock may run up to that horizon. There we wake the peer and sleep,
 * so a pair takes turns on one core. Only input from the host, such as 9p, can
 * break a promise. The frame is then late, and counted.
 */
#include "machine/link.h"

#include <linux/futex.h>
#include <qemu/thread.h>
#include <qemu/timer.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sysemu/cpu-timers.h>

#include "machine/knob.h"

#define RING_SLOTS 4096
#define LONGEST_FRAME_BYTES 10240

struct frame {
	s64 arrives_ns;
	u32 kind;
	u32 bytes;
	u8 data[LONGEST_FRAME_BYTES];
};

/* What one side sends. A new file's zeros are a valid start. */
struct direction {
	_Atomic u32 sent;
	_Atomic u32 taken;	/* the one field that the other side writes */
	_Atomic u32 calls;	/* the futex on which the other side sleeps */
	_Atomic bool hung_up;
	_Atomic s64 silent_until_ns;
	_Atomic s64 latency_ns;
	struct frame ring[RING_SLOTS];
};

static struct direction *out, *in;
static frame_handler handlers[NR_FRAME_KINDS];
static void (*on_sent)(s64 answer_ns);
static void (*on_came)(void);
static s64 last_arrival_ns;

/* Long at first, since two busy guests boot three times faster so. */
static u64 latency_ns = 500000;
static u64 late_frames;
static u64 overflowed_frames;

static void call_peer(void)
{
	out->calls++;
	syscall(SYS_futex, &out->calls, FUTEX_WAKE, 1);
}

static void await_call(u32 calls_seen)
{
	syscall(SYS_futex, &in->calls, FUTEX_WAIT, calls_seen, NULL);
}

static s64 first_arrival_ns(const struct direction *direction)
{
	u32 taken = direction->taken;

	return taken == direction->sent ? NEVER : direction->ring[taken % RING_SLOTS].arrives_ns;
}

/* The peer may have run ahead on the old latency, which therefore holds once more. */
static void latency_changed(void)
{
	last_arrival_ns = MAX(last_arrival_ns,
			      qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + out->latency_ns);
	out->latency_ns = latency_ns;
}

ADD_KNOBS({ "latency_ns", &latency_ns, 100, 1000000000, latency_changed },
	  COUNTER(late_frames),
	  COUNTER(overflowed_frames));

static void hang_up(void)
{
	out->hung_up = true;
	call_peer();
}

/* Without @path there is no peer. */
void link_open(const char *path, unsigned int side)
{
	size_t bytes = 2 * sizeof(struct direction);
	int fd = path ? open(path, O_RDWR | O_CREAT, 0600) : memfd_create("link", 0);
	struct direction *both = MAP_FAILED;

	if (fd >= 0 && !ftruncate(fd, bytes))
		both = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (both == MAP_FAILED)
		die("cannot share %s: %s", path ?: "memory", strerror(errno));
	close(fd);

	out = &both[!!side];
	in = &both[!side];
	out->latency_ns = latency_ns;
	if (!path)
		in->hung_up = true;
	atexit(hang_up);
}

void link_listen(enum frame_kind kind, frame_handler handler)
{
	handlers[kind] = handler;
}

static void *await_frames(void *unused)
{
	u32 calls;

	for (;;) {
		calls = in->calls;
		on_came();
		await_call(calls);
	}
	return NULL;
}

/*
 * In counted time, @frame_sent learns when an answer could come at the
 * earliest. Otherwise @frame_came is called, from a thread of its own.
 */
void link_watch(void (*frame_sent)(s64 answer_ns), void (*frame_came)(void))
{
	static QemuThread thread;

	on_sent = frame_sent;
	on_came = frame_came;
	if (!icount_enabled())
		qemu_thread_create(&thread, "link", await_frames, NULL, QEMU_THREAD_DETACHED);
}

void link_send(enum frame_kind kind, s64 departs_ns, const void *data, u32 bytes)
{
	struct frame *frame = &out->ring[out->sent % RING_SLOTS];

	if (in->hung_up)
		return;
	if (out->sent - out->taken == RING_SLOTS || bytes > sizeof(frame->data)) {
		overflowed_frames++;
		return;
	}

	last_arrival_ns = MAX(last_arrival_ns, departs_ns + out->latency_ns);
	frame->arrives_ns = last_arrival_ns;
	frame->kind = kind;
	frame->bytes = bytes;
	memcpy(frame->data, data, bytes);
	out->sent++;
	if (icount_enabled())
		on_sent(last_arrival_ns + in->latency_ns);
	else
		call_peer();
}

/* Clocks that run free are unrelated, so a frame is then due at once. */
s64 link_next_arrival_ns(void)
{
	s64 arrives_ns = first_arrival_ns(in);

	return icount_enabled() || arrives_ns == NEVER ? arrives_ns : 0;
}

void link_deliver(s64 now_ns)
{
	const struct frame *frame;

	while (link_next_arrival_ns() <= now_ns) {
		frame = &in->ring[in->taken % RING_SLOTS];
		late_frames += icount_enabled() && frame->arrives_ns < now_ns;
		handlers[frame->kind](frame->data, frame->bytes);
		in->taken++;
	}
}

/* Must be renewed, for the present, before a frame is delivered. */
void link_promise_silence(s64 until_ns)
{
	out->silent_until_ns = until_ns;
}

/* Return: a horizon after @now_ns, or any horizon once a frame is due. */
s64 link_await_horizon_ns(s64 now_ns)
{
	s64 horizon_ns;
	u32 calls;

	for (;;) {
		calls = in->calls;
		if (in->hung_up)
			return NEVER;
		/* In this order, since the peer lowers its promise before it takes a frame. */
		horizon_ns = first_arrival_ns(out);
		horizon_ns = MIN(horizon_ns, (s64)in->silent_until_ns);
		horizon_ns += in->latency_ns;
		if (horizon_ns > now_ns || link_next_arrival_ns() <= now_ns)
			return horizon_ns;
		call_peer();
		await_call(calls);
	}
}
