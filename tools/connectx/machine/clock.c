// SPDX-License-Identifier: GPL-2.0
/*
 * One QEMU timer serves all alarms, arrivals and the link's horizon.
 *
 * In counted time, setting any timer while the guest is idle moves the clock on
 * to the first that is pending, there and then. So ours stays pending, for the
 * present, all the while that it is being served; otherwise the clock could
 * jump past the horizon.
 */
#include "machine/clock.h"

#include <hw/core/cpu.h>
#include <qemu/main-loop.h>
#include <qemu/timer.h>
#include <sysemu/cpu-timers.h>
#include <sysemu/cpus.h>

#include "machine/link.h"
#include "machine/preload.h"

/* Tells our timer from the guest's. QEMU itself uses only bit 0. */
#define OUR_TIMER 0x2

static QEMUTimer timer;
static QTAILQ_HEAD(, alarm) alarms = QTAILQ_HEAD_INITIALIZER(alarms);

s64 clock_now_ns(void)
{
	return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

static void tick_by(s64 at_ns)
{
	timer_mod_anticipate_ns(&timer, at_ns);
}

static void tick_now(void)
{
	tick_by(0);
}

void alarm_cancel(struct alarm *alarm)
{
	if (alarm_is_set(alarm))
		QTAILQ_REMOVE(&alarms, alarm, node);
}

void alarm_set(struct alarm *alarm, s64 at_ns)
{
	struct alarm *later;

	alarm_cancel(alarm);
	alarm->at_ns = at_ns;
	QTAILQ_FOREACH(later, &alarms, node)
		if (later->at_ns > at_ns)
			break;
	if (later)
		QTAILQ_INSERT_BEFORE(later, alarm, node);
	else
		QTAILQ_INSERT_TAIL(&alarms, alarm, node);
	tick_by(at_ns);
}

static s64 next_alarm_ns(void)
{
	return QTAILQ_EMPTY(&alarms) ? NEVER : QTAILQ_FIRST(&alarms)->at_ns;
}

static void serve(s64 now_ns)
{
	struct alarm *alarm;

	link_deliver(now_ns);
	while (next_alarm_ns() <= now_ns) {
		alarm = QTAILQ_FIRST(&alarms);
		alarm_cancel(alarm);
		alarm->ring(alarm);
	}
}

static s64 next_event_ns(void)
{
	return MIN(next_alarm_ns(), link_next_arrival_ns());
}

static void tick_free(void *unused)
{
	serve(clock_now_ns());
	tick_by(next_event_ns());
}

static s64 guest_wakes_ns(s64 now_ns)
{
	s64 sleep_ns;

	if (!all_cpu_threads_idle())
		return now_ns;
	sleep_ns = qemu_clock_deadline_ns_all(QEMU_CLOCK_VIRTUAL, ~OUR_TIMER);
	return sleep_ns < 0 ? NEVER : MIN(now_ns + sleep_ns, NEVER);
}

/* While the guest sleeps on, this loop saves two thread switches for each event. */
static void tick_counted(void *unused)
{
	s64 now_ns, next_ns, wakes_ns;

	do {
		now_ns = clock_now_ns();
		tick_by(now_ns);
		link_promise_silence(now_ns);
		serve(now_ns);

		wakes_ns = guest_wakes_ns(now_ns);
		link_promise_silence(MIN(wakes_ns, next_alarm_ns()));
		next_ns = link_await_horizon_ns(now_ns);
		next_ns = MIN(next_ns, next_event_ns());
		timer_mod_ns(&timer, next_ns);
	} while (next_ns < wakes_ns && next_ns <= clock_now_ns());
}

/*
 * QEMU's main thread moves an idle guest's clock on, and can do so just after
 * a CPU has halted but before its last instructions are counted. They would then
 * carry the clock past the horizon. A CPU with a notice to read is not idle.
 */
static void forbid_early_jump(Notifier *notifier, void *poll)
{
	bool settled = all_cpu_threads_idle();
	CPUState *cpu;
	int index;

	for (index = 0; (cpu = qemu_get_cpu(index)); index++)
		settled &= !qatomic_load_acquire(&cpu->icount_budget);
	if (!settled && ((MainLoopPoll *)poll)->state != MAIN_LOOP_POLL_FILL)
		qemu_clock_notify(QEMU_CLOCK_VIRTUAL);
}

void clock_begin(void)
{
	static Notifier main_loop_watcher = { .notify = forbid_early_jump };

	if (icount_enabled()) {
		preload_check_size(TYPE_CPU, sizeof(CPUState));
		main_loop_poll_add_notifier(&main_loop_watcher);
	}
	timer_init_full(&timer, NULL, QEMU_CLOCK_VIRTUAL, SCALE_NS, OUR_TIMER,
			icount_enabled() ? tick_counted : tick_free, NULL);
	link_watch(tick_by, tick_now);
	tick_now();
}
