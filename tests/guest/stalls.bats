# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12 rt
# Naming the stuck QP, and only that one; the watchdog; the flight recorder.

# shellcheck source=tests/probe/probe.sh
. /src/tests/probe/probe.sh
# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

TRACING=/sys/kernel/tracing

# A load's first QP is a client. Sets QPN.
open_load_and_find_client() {
	load_open "$@"
	QPN=$(values lqpn "${1#dev=}/qp_stats" comm=ib_dim_load | sort -n | sed -n 1p)
}

@test stalls/silent_wire {
	local cqn

	modprobe ib_dim stall_msecs=400
	echo 1 >"$TRACING/events/ib_dim/ib_dim_stall/enable"
	adapter_up sim0
	open_load_and_find_client dev=sim0 qps=2 depth=3
	cqn=$(values send_cqn sim0/qps "lqpn=$QPN")
	set_attributes "$HCASIM/sim0" "stall=$QPN"
	load_start think_usecs=1000

	await_rows 1 sim0/qp_stats "lqpn=$QPN" stalled=no-response state=RTS sq-outstanding=3 \
		oldest-send=SEND 'oldest-send-msecs>399' last-completion-msecs=unknown
	expect_rows 1 sim0/qp_stats stalled
	grep "ib_dim_stall: .* cqn=$cqn lqpn=$QPN reason=no-response" "$TRACING/trace"

	set_attributes "$HCASIM/sim0" stall=none
	await_rows 0 sim0/qp_stats stalled
	load_stop
	load_close
	expect_rows 0 sim0/qp_stats
	expect_rows + sim0/flight_recorder time event=stall "lqpn=$QPN" stalled=no-response \
		sq-outstanding=3
	grep -E '^time [0-9-]{10}T[0-9:]{8}Z ' /sys/kernel/debug/ib_dim/sim0/flight_recorder
}

@test stalls/stuck_poller {
	modprobe ib_dim stall_msecs=200
	adapter_up sim0
	open_load_and_find_client dev=sim0 poll=workqueue depth=64
	load_start stuck=1
	await_rows 1 sim0/qp_stats "lqpn=$QPN" stalled=poller-stuck send-cq-state=polling
	load_set stuck=0
	await_rows 0 sim0/qp_stats stalled
	load_stop
}

@test stalls/starved_receiver {
	local adapter

	modprobe ib_dim stall_msecs=200
	for adapter in sim0 rxe0; do
		adapter_up $adapter
		open_load_and_find_client dev=$adapter ring=4
		load_start starve=1
		await_rows 1 $adapter/qp_stats "lqpn=$QPN" stalled=recv-starved
		expect_rows 1 $adapter/qp_stats "rqpn=$QPN" rq-outstanding=0
		adapter_down $adapter
		load_ends removed
	done
}

@test stalls/starved_nvme_target {
	local target

	modprobe ib_dim stall_msecs=200
	adapter_up sim0
	target_up
	host_connect nr_io_queues=1 queue_size=16
	target=$(values lqpn sim0/qp_stats comm=nvmet_rdma | sort -n | tail -n 1)
	set_attributes "$HCASIM/sim0" "refuse_receives=$target"
	dd if="$DISK" of=/dev/null bs=4k iflag=direct &
	await_rows 1 sim0/qp_stats comm=nvme_rdma "rqpn=$target" stalled=recv-starved
	expect_rows 1 sim0/qp_stats "lqpn=$target" rq-outstanding=0
	kill $!
	# Disconnecting would wait for the read to time out.
	echo 1 >/sys/class/nvme/nvme0/reset_controller
	wait $! || true
}

# The ring that ib_dim can see is full, as a remote peer's would be out of sight.
@test stalls/receiver_that_only_the_adapter_finds_starved {
	modprobe ib_dim stall_msecs=200
	adapter_up sim0
	open_load_and_find_client dev=sim0
	set_attributes "$HCASIM/sim0" starve_receives=all
	load_start
	await_rows 1 sim0/qp_stats "lqpn=$QPN" stalled=no-response
	set_attributes "$HCASIM/sim0" starve_receives=none
	load_stop
}

@test stalls/error_state_that_never_drains {
	modprobe ib_dim stall_msecs=200
	adapter_up sim0 family=hermon withhold_flush=all
	load dev=sim0 count=1 &
	await_rows 1 sim0/qp_stats stalled=not-draining state=ERR
	set_attributes "$HCASIM/sim0" withhold_flush=none
	wait $!
}

# A QP that does stall, and that starts last, shows that the others have been judged.
@test stalls/no_false_alarm {
	modprobe ib_dim stall_msecs=1000
	adapter_up sim0 link_latency_ns=100000000
	load_open dev=sim0
	load_open dev=sim0
	load_run count=3 depth=3 signal=8
	expect_rows 2 sim0/qp_stats sq-outstanding=3 sq-unsignalled=3
	# The run ends before the response is acknowledged, and then nobody polls.
	load_open dev=sim0 poll=direct
	load_run count=1

	adapter_up sim1 stall=all
	load_open dev=sim1
	load_start
	await_rows 1 sim1/qp_stats stalled 'oldest-send-msecs>2500'
	expect_rows 0 sim0/qp_stats stalled
	expect_rows 0 sim0/flight_recorder
	set_attributes "$HCASIM/sim1" stall=none
	load_stop
}

@test stalls/lost_interrupt_is_recovered {
	local poll

	expect_recoveries
	modprobe ib_dim stall_msecs=400
	adapter_up sim0
	for poll in softirq workqueue; do
		load_open dev=sim0 poll=$poll
		set_attributes "$HCASIM/sim0" drop_interrupts=1
		load_run count=1
		await_rows 1 sim0/cq_stats recoveries=1 state=armed
		load_run count=10
		same "recoveries" 1 "$(total recoveries sim0/cq_stats)"
		load_close
	done
	same "messages" 2 "$(dmesg | grep -c 'sim0: ib_dim: cqn [0-9]*: recovered completions')"
}

@test stalls/recorder_keeps_the_last_64_failures {
	modprobe ib_dim
	adapter_up sim0 family=hermon
	open_load_and_find_client dev=sim0 ring=2
	load_start sabotage=key
	load_ends failed
	await_rows 1 sim0/qp_stats "lqpn=$QPN" first-error=local-protection-error state=ERR \
		sq-outstanding=unknown
	load_close
	expect_rows 1 sim0/flight_recorder event=error "lqpn=$QPN" sq-outstanding=1 oldest-send=SEND

	load_open dev=sim0 ring=2 qps=64
	load_start sabotage=key
	load_ends failed
	await_rows 64 sim0/qp_stats first-error
	load_close
	expect_rows 64 sim0/flight_recorder
	expect_rows 0 sim0/flight_recorder "lqpn=$QPN"
}

@test stalls/a_driver_that_never_arms_again_is_served_by_timer {
	expect_recoveries
	modprobe ib_dim stall_msecs=400
	adapter_up sim0 arming=report_latched
	load_open dev=sim0 alloc=pool
	set_attributes "$HCASIM/sim0" drop_interrupts=1
	load_run count=1
	await_rows 1 sim0/cq_stats recoveries=1

	# The watchdog is out of the way, and a pool CQ outlives its QPs.
	ibdim dev set sim0 stall-msecs 600000
	load_run count=50 patience_msecs=5000
	load_close
	load dev=sim0 alloc=pool count=50 patience_msecs=5000
	expect_rows 1 sim0/cqs events=0 armed=0
}

poll_for_ever() {
	while probe poll cq="$SEND_CQ" n=0; do
		pause 0.02
	done
}

@test stalls/a_qp_that_has_left_sqe_is_well {
	modprobe ib_dim stall_msecs=100
	sim_up family=neteffect
	open_pair type="$RAW_PACKET"
	probe recv n=70
	probe send side="$RESPONDER" len=13
	poll_sends 1
	expect status="$LOC_LEN_ERR"
	expect_rows 1 sim0/qp_stats "lqpn=$RESPONDER_QPN" state=SQE
	probe modify side="$RESPONDER" state="$RTS"

	poll_for_ever &
	await_rows 1 sim0/flight_recorder event=error
	pause 1
	expect_rows 0 sim0/flight_recorder event=stall

	# It is still watched.
	set_attributes "$HCASIM/sim0" stall=all
	probe send side="$RESPONDER"
	await_rows 1 sim0/qp_stats "lqpn=$RESPONDER_QPN" stalled=no-response
}

@test stalls/rings_that_a_driver_diverts_are_unknown {
	modprobe ib_dim stall_msecs=100
	adapter_up sim0 family=hermon
	target_up
	host_connect nr_io_queues=1 queue_size=16
	load_open dev=sim0 alloc=driver
	pause 0.3
	# More datagrams, so that the GSI QP's CQ is polled while the first are overdue.
	for _ in 1 2 3; do
		echo 1 >/sys/class/nvme/nvme0/reset_controller
	done
	expect_rows 0 sim0/flight_recorder event=stall
	expect_rows 1 sim0/qp_stats type=GSI sq-outstanding=unknown rq-outstanding=unknown
	expect_rows 2 sim0/qp_stats comm=ib_dim_load sq-posted=unknown
}

a_query_is_under_way() {
	grep -qs hcasim_query_qp /proc/[0-9]*/stack
}

# connects_during_a_slow_query: another load comes and goes before the query ends.
connects_during_a_slow_query() {
	local began_usecs

	wait_until a_query_is_under_way
	began_usecs=${EPOCHREALTIME/./}
	set_attributes "$HCASIM/sim0" query_qp_usecs=0
	load dev=sim0 count=1
	check "the time to connect" "${EPOCHREALTIME/./} - $began_usecs < 2000000"
}

@test stalls/slow_firmware_delays_no_connection {
	modprobe ib_dim stall_msecs=200
	adapter_up sim0
	open_load_and_find_client dev=sim0

	set_attributes "$HCASIM/sim0" query_qp_usecs=4000000
	ibdim qp show >/dev/null &
	connects_during_a_slow_query
	wait $!

	set_attributes "$HCASIM/sim0" query_qp_usecs=4000000 "stall=$QPN"
	load_start count=1
	connects_during_a_slow_query
	# hcasim warns if the watchdog's QP is destroyed under its query.
	set_attributes "$HCASIM/sim0" stall=none
	load_ends ok
	load_close
}
