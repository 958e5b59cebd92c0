# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12-counted
# Promises about microseconds, which only counted time can check.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

# A timer's interrupt can queue behind the tick's, or a section with interrupts off.
# Those reach 30 us when a process starts or exits.
TIMER_SLACK_USECS=40

@test timing/no_hold_outlasts_max_usecs {
	local policy

	adapter_up sim0
	for policy in fixed classic adaptive; do
		modprobe ib_dim policy=$policy actuator=software usecs=5000 max_usecs=50
		load_open dev=sim0 depth=32 qps=2
		load_run count=3000
		load_run count=1000 think=random think_usecs=100 burst=16
		expect_rows + sim0/cq_stats 'held-usecs>0'
		expect_rows 0 sim0/cq_stats "longest-hold-usecs>$((50 + TIMER_SLACK_USECS))"
		load_close
		rmmod ib_dim
	done
}

# With one request in flight, a lost wake-up would last until the watchdog came.
# SINGLE_REQUESTS asks for more of them.
@test timing/single_requests_wait_for_nothing {
	local count=${SINGLE_REQUESTS:-3000} hold_usecs=300 arming bare_ns

	for arming in event report count report_unarmed report_event; do
		adapter_up sim0 arming=$arming
		load_open dev=sim0 think=random think_usecs=$((2 * hold_usecs)) count=1000
		load_run >/tmp/report
		bare_ns=$(values max-ns /tmp/report)
		holding_ib_dim max_usecs=$hold_usecs
		load_run "count=$count" >/tmp/report
		expect_rows 2 sim0/cq_stats "timer-polls>$((count / 2))"
		# A request and its response can each meet a hold.
		check "the usual wait" \
			"$(values p99-ns /tmp/report) <= $bare_ns + 2000 * ($hold_usecs + $TIMER_SLACK_USECS)"
		# The longest also includes whatever else the one CPU ran meanwhile.
		expect_rows 0 /tmp/report "max-ns>$((10 * 1000 * hold_usecs))"
		load_close
		adapter_down sim0
		rmmod ib_dim
	done
}

# The adapter sits on each event for so long that probes keep finding completions.
@test timing/a_slow_event_is_not_a_lost_one {
	modprobe ib_dim stall_msecs=100
	adapter_up sim0 moderation=from_completion cq_usecs=60000
	load_open dev=sim0 think=random think_usecs=200000
	load_run count=30
	expect_rows + sim0/cq_stats 'timer-polls>0'
	expect_rows 2 sim0/cq_stats recoveries=0
}
