# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12 6.1 newest
# The simple policies, the two actuators, and living beside the kernel's DIM.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

# rdma_dim() steps only when the rate changes, and this load's always does.
start_uneven_load() {
	load_open dev=sim0 depth=16 think=random think_usecs=300 burst=16 "$@"
	load_start
}

# Watch a stretch of traffic go by.
expect_no_commands() {
	local before

	before=$(total modify_calls sim0/cqs)
	await_growth 400 events sim0/cqs
	same "modify_cq calls" "$before" "$(total modify_calls sim0/cqs)"
}

@test actuators/off_and_observe_hold_nothing {
	local policy

	adapter_up sim0
	for policy in off observe; do
		modprobe ib_dim policy=$policy
		load_open dev=sim0 depth=16
		load_run count=300
		await_rows 2 sim0/cq_stats policy=$policy completions=600 'events>0' held-usecs=0
		expect_rows 2 sim0/cqs modify_calls=0
		load_close
		rmmod ib_dim
	done
}

@test actuators/fixed_in_hardware_and_back {
	adapter_up sim0
	start_uneven_load alloc=pool
	same "the switch" off "$(moderation_switch sim0)"

	modprobe ib_dim policy=fixed usecs=300 max_usecs=120 count=7
	await_rows 2 sim0/cqs usecs=120 count=7
	expect_no_commands
	expect_rows 2 sim0/cq_stats held-by=hardware hw-commands=1 held-usecs=0

	rdma dev set sim0 adaptive-moderation off
	await_rows 2 sim0/cqs usecs=0 count=0
	rdma dev set sim0 adaptive-moderation on
	await_rows 2 sim0/cqs usecs=120 count=7

	rmmod ib_dim
	expect_rows 2 sim0/cqs usecs=0 count=0
	same "the switch" off "$(moderation_switch sim0)"
	load_stop
}

@test actuators/software_where_the_adapter_cannot {
	local moderation

	modprobe ib_dim policy=fixed
	for moderation in none unsupported; do
		adapter_up sim0 moderation=$moderation
		load_open dev=sim0 depth=8
		load_run count=100
		expect_rows 2 sim0/cq_stats held-by=software 'timer-polls>0' hw-commands=0
		load_close
		adapter_down sim0
	done
}

@test actuators/classic_in_software {
	adapter_up sim0
	modprobe ib_dim policy=classic actuator=software
	start_uneven_load
	await_rows + sim0/cq_stats policy=classic 'held-usecs>0'
	same "CQs whose poller calls DIM" 0 "$(cqs_with_kernel_dim)"
	load_stop
	expect_rows 2 sim0/cqs modify_calls=0
}

@test actuators/classic_in_hardware_is_rate_limited {
	local calls

	adapter_up sim0
	modprobe ib_dim policy=classic
	start_uneven_load
	await_growth 10 modify_calls sim0/cqs
	load_stop
	calls=$(total modify_calls sim0/cqs)
	await_rows 2 sim0/cq_stats held-by=hardware held-usecs=0 hw-failures=0
	# 10 ms apart on each of two CQs, less a tick of the timer wheel.
	check "commands" "$calls <= 2 * ($(values elapsed-ns "$REPORT") / 8000000 + 2)"
}

@test actuators/failed_command_falls_back_to_software {
	adapter_up sim0
	set_attributes "$HCASIM/sim0" fail_modify_cq=2
	modprobe ib_dim policy=fixed
	start_uneven_load
	await_rows 2 sim0/cq_stats hw-failures=1 held-by=software 'timer-polls>0'
	expect_no_commands
	load_stop
	dmesg | grep 'modify_cq failed.*moderating in software'
}

@test actuators/failure_to_restore_is_reported {
	adapter_up sim0
	modprobe ib_dim policy=fixed
	load_open dev=sim0
	await_rows 2 sim0/cqs usecs=50
	set_attributes "$HCASIM/sim0" fail_modify_cq=1
	rmmod ib_dim
	expect_rows 1 sim0/cqs usecs=0
	dmesg | grep 'the adapter keeps its last setting'
}

@test actuators/slow_command_delays_no_completion {
	adapter_up sim0 modify_cq_usecs=3000000
	modprobe ib_dim policy=fixed
	load_open dev=sim0 depth=4
	await_rows 2 sim0/cqs modify_calls=1
	load_run count=20 >/tmp/report
	# The requests have all come back, and neither command has.
	expect_rows 2 sim0/cqs usecs=0
	check "the slowest request" "$(values max-ns /tmp/report) < 1500000000"
	set_attributes "$HCASIM/sim0" modify_cq_usecs=0
	rmmod ib_dim
	expect_rows 2 sim0/cqs usecs=0 count=0
}

cqs_with_kernel_dim() {
	rdma -j resource show cq |
		jq 'map(select(.comm == "ib_dim_load" and ."adaptive-moderation" == true)) | length'
}

@test actuators/kernel_dim_is_parked_and_resumes {
	adapter_up sim0 use_cq_dim=1
	start_uneven_load
	await_growth 4 modify_calls sim0/cqs

	holding_ib_dim usecs=50
	expect_rows 2 sim0/cqs usecs=0 count=0
	expect_no_commands
	same "CQs whose poller calls DIM" 0 "$(cqs_with_kernel_dim)"
	rmmod ib_dim
	same "CQs whose poller calls DIM" 2 "$(cqs_with_kernel_dim)"
	await_growth 6 modify_calls sim0/cqs
	same "the switch" on "$(moderation_switch sim0)"

	modprobe ib_dim policy=observe
	await_growth 4 modify_calls sim0/cqs
	load_stop
}

# ib_dim holds the switch on, which makes ib_core give each new CQ a DIM.
@test actuators/no_kernel_dim_is_left_where_there_was_none {
	adapter_up sim0
	modprobe ib_dim policy=observe
	start_uneven_load
	rmmod ib_dim
	expect_no_commands
	load_stop
	expect_rows 2 sim0/cqs modify_calls=0
}

# nvme makes and destroys QPs on workqueues that may not wait for ordinary ones.
@test actuators/controller_reset_beside_kernel_dim {
	nvme_up sim0 family=connectx modify_cq_usecs=20000
	modprobe ib_dim policy=classic
	echo 1 >/sys/class/nvme/nvme0/reset_controller
	verified_io --size=2m
	expect_rows + sim0/cq_stats comm=nvme_rdma held-by=hardware
}

@test actuators/a_consumers_setting_is_never_lost {
	local old

	adapter_up sim0
	load_open dev=sim0 depth=4 cq_usecs=7
	old=$LOAD
	modprobe ib_dim policy=fixed
	load_open dev=sim0 cq_usecs=9
	await_rows 2 sim0/cqs usecs=50

	# Nothing can tell what an older CQ has, so it keeps it.
	LOAD=$old load_run count=20
	expect_rows 2 sim0/cq_stats held-by=software 'timer-polls>0' hw-commands=0
	rmmod ib_dim
	expect_rows 2 sim0/cqs usecs=7
	expect_rows 2 sim0/cqs usecs=9
}

# Only the DIM's work item passes this tracepoint.
@test actuators/last_qp_leaves_no_work_for_the_kernels_dim {
	local tracing=/sys/kernel/tracing

	adapter_up sim0 use_cq_dim=1
	modprobe ib_dim policy=off
	set_attributes $tracing trace= events/rdma_core/cq_modify/enable=1
	load_open dev=sim0 alloc=pool
	load_close
	load_open dev=sim0
	load_close
	rmmod ib_dim
	! grep cq_modify: $tracing/trace || fail "its work ran"

	start_uneven_load alloc=pool
	wait_until grep -q cq_modify: $tracing/trace
	load_stop
}

# Each hold that a post ended must have begun, with a decision, on the same CPU.
@test actuators/posts_do_not_move_the_poller {
	local tracing=/sys/kernel/tracing cpu

	adapter_up sim0
	holding_ib_dim usecs=10000 max_usecs=10000 count=3
	set_attributes $tracing trace= events/ib_dim/ib_dim_{decide,hold}/enable=1
	load_open dev=sim0 depth=16 think_usecs=1000
	load_start
	for cpu in 0 1 0 1 0 1; do
		taskset -pc $cpu "$LOAD_PID" >/dev/null
		await_growth 20 completions sim0/cq_stats
	done
	load_stop
	awk '{ match($0, /\[[0-9]+\]/); cpu = substr($0, RSTART, RLENGTH) }
	     { match($0, /cqn=[0-9]+/); cqn = substr($0, RSTART, RLENGTH) }
	     /hold_now=1/ { began[cqn] = cpu }
	     /ended_by=post/ && cqn in began { posts++; if (cpu != began[cqn]) { print; moved++ } }
	     END { exit moved || !posts }' $tracing/trace
}
