# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: debug
# Adapters and consumers that misbehave, and memory that runs out.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh
# shellcheck source=tests/probe/probe.sh
. /src/tests/probe/probe.sh

FAILSLAB=/sys/kernel/debug/failslab

@test faults/the_load_generator_notices_damage {
	local damage

	adapter_up sim0
	for damage in corrupt lost duplicated; do
		load_open dev=sim0
		load_run count=3
		load_start sabotage=$damage
		load_ends failed
		expect_rows 1 "$REPORT" "$damage>0"
		load_close
	done
}

# text_range MODULE: set TEXT_START and TEXT_END.
text_range() {
	read -r TEXT_START TEXT_END < <(awk -v name="[$1]" '$4 == name && $2 ~ /[tT]/ { print "0x" $1 }' \
		/proc/kallsyms | sort | sed -n '1p;$p' | xargs)
}

# Let only allocations that ib_dim asks for, and not those of a driver below it, fail.
aim_failslab() {
	text_range ib_dim
	set_attributes $FAILSLAB verbose=0 ignore-gfp-wait=N times=-1 stacktrace-depth=8 \
		"require-start=$TEXT_START" "require-end=$TEXT_END"
	text_range hcasim
	set_attributes $FAILSLAB "reject-start=$TEXT_START" "reject-end=$TEXT_END"
	defer set_attributes $FAILSLAB probability=0
}

# with_nth_allocation_failing N COMMAND...: false if there were fewer than N.
with_nth_allocation_failing() {
	local left

	echo "$1" >/proc/self/fail-nth
	"${@:2}" || fail "$2 failed with allocation $1"
	read -r left </proc/self/fail-nth
	echo 0 >/proc/self/fail-nth
	((!left))
}

@test faults/each_allocation_for_a_qp_fails_in_turn {
	local nth=1

	holding_ib_dim
	modprobe ib_dim_load
	adapter_up sim0
	aim_failslab
	while with_nth_allocation_failing $nth load_open dev=sim0; do
		load_run count=10
		await_rows 2 sim0/cq_stats policy=fixed
		load_close
		((nth++))
	done
	# Each end has a record, a log of its sends, and its CQ's record.
	check "allocations that failed" "$nth > 6"
}

@test faults/each_allocation_for_a_device_fails_in_turn {
	local nth=1

	holding_ib_dim
	adapter_up sim0
	aim_failslab
	# Here the driver is above ib_dim.
	set_attributes $FAILSLAB reject-start=0 reject-end=0
	while set_attributes "$HCASIM/sim0" power=0 &&
		with_nth_allocation_failing $nth set_attributes "$HCASIM/sim0" power=1; do
		load dev=sim0 count=10
		((nth++))
	done
	dmesg | grep 'sim0: ib_dim: out of memory; the device stays unmoderated'
}

@test faults/without_memory_a_cq_works_unmoderated {
	local view

	holding_ib_dim
	modprobe ib_dim_load
	adapter_up sim0
	aim_failslab
	exec {view}</sys/kernel/debug/ib_dim/sim0/cq_stats

	set_attributes $FAILSLAB probability=100
	load_open dev=sim0
	load_run count=10
	refused 'Cannot allocate memory' load dev=sim0 alloc=dim dim_policy=off
	cat <&"$view" >/tmp/cq_stats
	expect_rows 2 /tmp/cq_stats unmanaged=qps-unrecorded

	set_attributes $FAILSLAB probability=0
	load_start count=0
	await_rows 2 sim0/cq_stats 'timer-polls>0'
	load_stop
}

fault_is_spent() {
	[[ $(<"$HCASIM/sim0/$1") == 0 ]]
}

@test faults/verbs_fail_and_handlers_fire_unarmed {
	local arming fault

	holding_ib_dim usecs=100
	for arming in event report_unarmed; do
		adapter_up sim0 arming=$arming
		load_open dev=sim0 think=random think_usecs=2000 depth=2
		load_start
		for fault in fail_poll_cq fail_req_notify_cq; do
			set_attributes "$HCASIM/sim0" $fault=20
			wait_until fault_is_spent $fault
		done
		for _ in {1..50}; do
			set_attributes "$HCASIM/sim0" fire_unarmed=1
		done
		load_stop
		load_close
		adapter_down sim0
	done
}

@test faults/cq_overflows_during_a_hold {
	holding_ib_dim usecs=10000 max_usecs=10000 count=65535
	adapter_up sim0 family=hermon
	load_open dev=sim0 depth=64 cqe=16 drain=0
	load_start patience_msecs=1000
	load_ends failed
	expect_rows + sim0/cqs overflowed=1
	load_close
	load dev=sim0 count=5
}

# rxe and siw leave such completions pointing at the QP that has gone.
@test faults/qps_destroyed_with_completions_held {
	local adapter

	holding_ib_dim usecs=10000 max_usecs=10000
	for adapter in sim0 rxe0 siw0; do
		adapter_up $adapter
		load_open dev=$adapter qps=4 depth=4 drain=0
		load_start
		await_growth 4 timer-polls $adapter/cq_stats
		load_close
		kill "$LOAD_PID"
		wait "$LOAD_PID" || true
		expect_rows 0 $adapter/qp_stats comm=ib_dim_load
		adapter_down $adapter
	done
}

send_completed() {
	poll_sends 0
	((REPLY_OF[n]))
}

# As nvmet's does, if the task that posts its last response is preempted.
@test faults/qp_destroyed_before_its_post_returns {
	modprobe ib_dim
	sim_up linger_msecs=6000
	open_pair
	probe recv
	probe send unlocked=1 &
	wait_until send_completed
	probe close
	expect_rows 0 sim0/qp_stats
	wait $!
}

# Here because only the debug kernel has siw.
@test faults/nvme_over_siw {
	holding_ib_dim
	adapter_up siw0
	target_up memory_backed=1
	host_connect nr_io_queues=1 queue_size=16
	verified_io --size=512k
	expect_rows + siw0/cq_stats 'timer-polls>0'
	expect_rows 2 siw0/qp_stats comm=nvme_rdma "peer=$ADDRESS:4420"
	expect_no_reconnect
}
