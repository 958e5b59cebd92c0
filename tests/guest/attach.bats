# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: debug 6.12 6.1 newest rt arm64
# Taking devices and CQs on, and giving them back, under traffic.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

@test attach/takes_on_what_exists_and_what_comes_later {
	local poll early=()

	adapter_up early
	for poll in softirq workqueue unbound; do
		load_open dev=early poll=$poll
		early+=("$LOAD")
	done
	holding_ib_dim
	adapter_up late
	for LOAD in "${early[@]}"; do
		load_run depth=4 count=50
	done
	expect_rows 6 early/cq_stats policy=fixed 'timer-polls>0'

	load_open dev=early alloc=pool
	load_run depth=4 count=50
	expect_rows 8 early/cq_stats comm=ib_dim_load 'timer-polls>0'
	load_open dev=late
	load_run depth=4 count=50
	expect_rows 2 late/cq_stats policy=fixed 'timer-polls>0'
}

@test attach/says_why_it_leaves_a_cq_alone {
	local setting

	holding_ib_dim
	adapter_up sim0 family=hermon
	expect_rows 1 sim0/cq_stats unmanaged=mad
	echo 1 >/sys/kernel/tracing/events/ib_dim/ib_dim_hold/enable
	for setting in poll=direct:direct alloc=create:own-poller alloc=driver:driver; do
		load_open dev=sim0 "${setting%:*}"
		load_run depth=4 count=50
		expect_rows 2 sim0/cq_stats "unmanaged=${setting#*:}"
		load_close
	done
	! grep ib_dim_hold /sys/kernel/tracing/trace || fail "held one of them"
}

@test attach/cq_stats {
	local cqn

	holding_ib_dim
	adapter_up sim0
	load_open dev=sim0 poll=workqueue
	load_run count=20
	# Each side has a send and a receive for each operation.
	await_rows 2 sim0/cq_stats dev=sim0 comm=ib_dim_load poll-ctx=WORKQUEUE users=2 \
		policy=fixed held-by=software hold-usecs=1000 state=armed completions=40 \
		'events>0' 'timer-polls>0' 'held-usecs>999' recoveries=0
	for cqn in $(values cqn sim0/cqs); do
		expect_rows 1 sim0/cq_stats "cqn=$cqn" "vector=$(values vector sim0/cqs "cqn=$cqn")" \
			"events=$(values events sim0/cqs "cqn=$cqn")"
	done
	same "modes" $'400\n400\n400' \
		"$(stat -c %a /sys/kernel/debug/ib_dim/sim0/{{cq,qp}_stats,flight_recorder})"

	rdma dev set sim0 name renamed
	expect_rows 2 renamed/cq_stats dev=renamed
	same "folders" renamed "$(ls /sys/kernel/debug/ib_dim)"
}

@test attach/bad_parameters {
	refused 'policy must be off, observe, fixed, classic or adaptive' modprobe ib_dim policy=fast
	refused 'max_usecs must be 1 to 10000' modprobe ib_dim max_usecs=0
	refused 'usecs must be 1 to 10000' modprobe ib_dim usecs=10001
	refused 'count must be 1 to 65535' modprobe ib_dim count=-1
	refused 'actuator must be auto or software' modprobe ib_dim actuator=
	refused 'latency_budget must be 0 to 100' modprobe ib_dim latency_budget=101
	refused 'latency_budget must be 0 to 100' modprobe ib_dim latency_budget=4294967295
	refused 'stall_msecs must be 100 to 600000' modprobe ib_dim stall_msecs=4294967396
	[[ ! -d /sys/module/ib_dim ]] || fail "it is loaded"
}

# reload_under_io ADAPTER [SETTING=VALUE...]
reload_under_io() {
	local adapter=$1 parameters

	nvme_up "$@"
	fio_start
	for parameters in '' 'policy=adaptive' 'usecs=200 actuator=auto'; do
		# shellcheck disable=SC2086
		holding_ib_dim $parameters
		await_disk_io
		expect_rows + "$adapter/cq_stats" 'completions>0'
		rmmod ib_dim
		await_disk_io
	done
	fio_stop
	expect_no_reconnect
}

@test attach/reload_under_io_on_hcasim {
	reload_under_io sim0 family=connectx
}

@test attach/reload_under_io_on_rxe {
	reload_under_io rxe0
}

# remove_under_io ADAPTER: ib_dim comes last, so it leaves while consumers run.
remove_under_io() {
	adapter_up "$1"
	target_up memory_backed=1
	host_connect nr_io_queues=2 ctrl_loss_tmo=0
	load_open "dev=$1" depth=8
	load_start
	holding_ib_dim
	fio_start
	await_growth 10 timer-polls "$1/cq_stats"

	adapter_down "$1"
	load_ends removed
	host_disconnect
	! wait "$FIO_PID" || fail "fio did not notice"
	[[ ! -e /sys/kernel/debug/ib_dim/$1 ]] || fail "its folder is left"
}

@test attach/remove_hcasim_under_io {
	remove_under_io sim0
}

@test attach/remove_rxe_under_io {
	remove_under_io rxe0
}

@test attach/alloc_cq {
	adapter_up sim0
	modprobe ib_dim policy=off actuator=software
	load_open dev=sim0 alloc=dim dim_policy=fixed dim_usecs=900 dim_max_usecs=700 dim_count=9
	load_run depth=4 count=50
	expect_rows 2 sim0/cq_stats comm=ib_dim_load policy=fixed count=9 hold-usecs=700 'timer-polls>0'
	load_open dev=sim0 alloc=dim
	load_run depth=4 count=50
	expect_rows 2 sim0/cq_stats policy=off held-usecs=0 'completions>0'

	refused 'policy must be' load dev=sim0 alloc=dim dim_policy=invalid
	refused 'max-usecs must be 1 to 10000' load dev=sim0 alloc=dim dim_max_usecs=10001
	refused 'directly polled' load dev=sim0 alloc=dim poll=direct
}

@test attach/refuses_an_ib_core_of_another_layout {
	local structure

	for structure in device cq qp; do
		refused "ib_core's struct ib_$structure is not the one" modprobe misbuilt_$structure
	done
}
