// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's CPU time and the messages that it sends, over a window in the
 * middle of a load. From inside a guest, a benchmark's start and end would
 * count too. In counted time an instruction is a nanosecond.
 */
#include "machine/meter.h"

#include "machine/clock.h"
#include "machine/knob.h"

#include <sysemu/cpu-timers.h>

/* More than the keep-alives that might come before the load. */
#define MESSAGES_OF_A_LOAD 16

static u64 messages;
static u64 load_starts_at;	/* that count of messages */
static u64 window_delay_ns, window_ns;
static u64 window_cpu_ns, window_messages;
static u64 opening_cpu_ns, opening_messages;

static void close_window(struct alarm *alarm)
{
	window_cpu_ns = icount_get_raw() - opening_cpu_ns;
	window_messages = messages - opening_messages;
}

static void open_window(struct alarm *alarm)
{
	opening_cpu_ns = icount_get_raw();
	opening_messages = messages;
	alarm->ring = close_window;
	alarm_set(alarm, clock_now_ns() + window_ns);
}

static struct alarm edge;

static void await_load(void)
{
	alarm_cancel(&edge);
	edge.ring = open_window;
	window_cpu_ns = 0;
	window_messages = 0;
	load_starts_at = messages + MESSAGES_OF_A_LOAD;
}

ADD_KNOBS(SETTING(window_delay_ns, NEVER / 2, NULL),
	  SETTING(window_ns, NEVER / 2, await_load),
	  COUNTER(window_cpu_ns),
	  COUNTER(window_messages),
	  COUNTER(messages));

void meter_count_message(void)
{
	if (++messages == load_starts_at)
		alarm_set(&edge, clock_now_ns() + window_delay_ns);
}
