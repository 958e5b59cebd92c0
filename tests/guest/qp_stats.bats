# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12
# What qp_stats and the tracepoints say, against what is true.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

@test qp_stats/identity_of_nvme_qps {
	local qpn

	modprobe ib_dim
	nvme_up sim0 family=connectx
	expect_rows 3 sim0/qp_stats comm=nvme_rdma type=RC state=RTS port=1 "peer=$ADDRESS" \
		'sq-size>0' 'rq-outstanding>0' send-cq-vector recv-cq-state
	expect_rows 3 sim0/qp_stats comm=nvmet_rdma
	expect_rows 1 sim0/qp_stats type=GSI comm=ib_core
	for qpn in $(values lqpn sim0/qp_stats comm=nvme_rdma); do
		expect_rows 1 sim0/qps "lqpn=$qpn" "rqpn=$(values rqpn sim0/qp_stats "lqpn=$qpn")" \
			"send_cqn=$(values send-cqn sim0/qp_stats "lqpn=$qpn")"
	done
	! grep -E 'ffff[0-9a-f]{12}|184467[0-9]{14}' /sys/kernel/debug/ib_dim/sim0/* ||
		fail "that is a kernel address"
}

@test qp_stats/older_qps_are_unknown_and_not_zero {
	adapter_up sim0
	load_open dev=sim0
	modprobe ib_dim
	expect_rows 2 sim0/qp_stats state=RTS comm=ib_dim_load sq-outstanding=unknown \
		rq-outstanding=unknown last-completion-msecs=unknown
	load_run count=20
	expect_rows 2 sim0/qp_stats sq-posted=unknown rq-outstanding=unknown
	expect_rows 0 sim0/qp_stats last-completion-msecs=unknown

	load_open dev=sim0
	expect_rows 2 sim0/qp_stats sq-outstanding=0 rq-outstanding=16
}

# columns FILE KEY...
columns() {
	awk -v keys="${*:2}" '{
		for (i = 1; i < NF; i += 2)
			row[$i] = $(i + 1)
		for (i = 1; i <= split(keys, key, " "); i++)
			printf "%s ", row[key[i]]
		print ""
	}' "$1"
}

rings_agree() {
	[[ $(columns /sys/kernel/debug/ib_dim/sim0/qp_stats \
		lqpn {sq,rq}-{size,posted,completed}) == \
		"$(columns /sys/kernel/debug/hcasim/sim0/qps lqpn {sq,rq}_{size,posted,reaped})" ]]
}

# The wire stops at arbitrary moments, with chains half done and posts refused.
@test qp_stats/rings_match_the_adapter_under_random_posting {
	local seed

	modprobe ib_dim
	adapter_up sim0
	for seed in 1 2 3; do
		load_open dev=sim0 seed=$seed qps=3 depth=12 ring=16 signal=6 shuffle=1 bad_posts=1
		load_start
		await_growth 500 sq_posted sim0/qps
		set_attributes "$HCASIM/sim0" stall=all
		wait_until rings_agree
		expect_rows + sim0/qp_stats 'sq-outstanding>0'
		set_attributes "$HCASIM/sim0" stall=none
		load_stop
		wait_until rings_agree
		load_close
	done
}

@test qp_stats/user_qp_with_a_hostile_name {
	local name=$'a b\nlqpn \e[\\"\xff'

	modprobe ib_dim
	adapter_up rxe0
	ln -sf "$(command -v ibv_rc_pingpong)" "/tmp/$name"
	"/tmp/$name" -d rxe0 -g 0 >/dev/null &
	await_rows 1 rxe0/qp_stats "pid=$!" type=RC state=INIT sq-outstanding=unknown
	same "comm" 'a\040b\012lqpn\040\033[\134\042\377' "$(values comm rxe0/qp_stats "pid=$!")"
	expect_rows 2 rxe0/qp_stats
	expect_rows 1 rxe0/cq_stats "pid=$!" unmanaged=user
	kill $!
	wait $! || true
}

@test qp_stats/tracepoints_carry_the_kernels_cqn {
	local tracing=/sys/kernel/tracing cqn event

	holding_ib_dim
	adapter_up sim0
	set_attributes $tracing trace= events/ib_dim/enable=1 events/rdma_core/cq_alloc/enable=1
	load dev=sim0 count=5
	set_attributes $tracing events/enable=0
	cat $tracing/trace >/tmp/trace

	cqn=$(sed -n 's/.*cq_alloc: cq.id=\([0-9]*\) .*/\1/p' /tmp/trace | tail -n 1)
	for event in measure decide hold; do
		grep "ib_dim_$event: .* cqn=$cqn " /tmp/trace
	done
}

@test qp_stats/peer_of_a_driver_that_does_not_tell_it {
	modprobe ib_dim
	adapter_up sim0 family=hermon hide_path=1
	target_up
	host_connect nr_io_queues=1 queue_size=16
	expect_rows 2 sim0/qp_stats comm=nvme_rdma "peer=$ADDRESS"
}

@test qp_stats/every_message_of_a_chain_is_counted {
	local tracing=/sys/kernel/tracing

	holding_ib_dim
	adapter_up sim0
	set_attributes $tracing trace= events/ib_dim/ib_dim_measure/enable=1
	load_open dev=sim0 mode=stream depth=16 shuffle=1
	load_run count=200
	wait_until grep -q ' sends=200 ' $tracing/trace
}
