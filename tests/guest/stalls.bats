# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12 6.1
# Naming the stuck QP, and only that one; the watchdog; the flight recorder.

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
