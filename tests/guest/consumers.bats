# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12 6.1
# The kernel's own consumers, initiator and target, and user verbs.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh
# shellcheck source=tools/guest/consumers.sh
. /src/tools/guest/consumers.sh

# check_consumer {nfs|iser|srp} OWNER...
check_consumer() {
	local adapter

	holding_ib_dim stall_msecs=1000
	for adapter in sim0 rxe0; do
		adapter_up $adapter family=connectx
		"$1_up" memory_backed=1
		verified_io --size=2m
		expect_moderated $adapter "${@:2}"
		[[ $adapter != sim0 ]] || expect_no_alarm_at_rest
		"$1_down"
		adapter_down $adapter
	done
}

# NFS leaves sends unsignalled, and SRP leaves its send CQ unpolled.
expect_no_alarm_at_rest() {
	await_rows + sim0/qp_stats type=RC 'last-completion-msecs>2000'
	expect_rows 0 sim0/qp_stats stalled
}

@test consumers/nfs {
	check_consumer nfs rpcrdma
}

@test consumers/iser {
	check_consumer iser ib_iser ib_isert
}

@test consumers/srp {
	check_consumer srp ib_srp ib_srpt
}

@test consumers/nvme_with_srq_and_poll_queues {
	local adapter

	holding_ib_dim
	modprobe -r nvmet-rdma
	modprobe nvmet-rdma use_srq=1 srq_size=256
	defer modprobe -r nvmet-rdma
	defer reset_guest
	for adapter in sim0 rxe0; do
		adapter_up $adapter
		target_up memory_backed=1
		host_connect nr_io_queues=1 nr_poll_queues=1
		expect_rows 3 $adapter/qp_stats comm=nvmet_rdma srqn 'srq-outstanding>0'
		expect_rows 1 $adapter/cq_stats unmanaged=direct
		verified_io --size=2m
		verified_io --size=1m --hipri
		expect_moderated $adapter nvme_rdma nvmet_rdma
		expect_no_reconnect
		nvme_down $adapter
	done
}

is_listening() {
	[[ $(ss -Hltn "sport = 18515") ]]
}

# serve_and_call COMMAND...: as a server, and then as its client.
serve_and_call() {
	"$@" &
	wait_until is_listening
	"$@" 127.0.0.1
	wait $!
}

@test consumers/user_verbs_with_events {
	holding_ib_dim
	adapter_up rxe0
	echo 1 >/sys/kernel/tracing/events/ib_dim/ib_dim_hold/enable
	serve_and_call ibv_rc_pingpong -d rxe0 -g 1 --events --chk -n 100
	serve_and_call ib_send_bw -d rxe0 -x 1 --events -F -n 100 -s 1024
	! grep ib_dim_hold /sys/kernel/tracing/trace || fail "held a user's CQ"
}

@test consumers/nvme_on_adapters_that_moderate_by_themselves {
	local settings

	holding_ib_dim
	for settings in 'family=neteffect interrupt_mod_interval=100' 'cq_count=16 cq_usecs=200'; do
		# shellcheck disable=SC2086
		nvme_up sim0 $settings
		verified_io --size=1m
		nvme_down sim0
	done
	expect_no_reconnect
}

@test consumers/nvme_with_each_arming {
	local pair

	holding_ib_dim
	for pair in event:hardirq report:cq_lock count:workqueue report_unarmed:tasklet report_event:tasklet; do
		nvme_up sim0 "arming=${pair%:*}" "event_context=${pair#*:}"
		verified_io --size=2m
		expect_moderated sim0 nvme_rdma nvmet_rdma
		nvme_down sim0
	done
	expect_no_reconnect
}
