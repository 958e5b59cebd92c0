# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12-counted
# hcasim's model of time. Each range allows for the instructions that run meanwhile.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh
# shellcheck source=tests/probe/probe.sh
. /src/tests/probe/probe.sh

@test hcasim_timing/latency_and_rate {
	local family

	for family in generic hfi1; do
		sim_up family=$family link_latency_ns=200000 link_rate_mbps=1000
		open_pair
		probe recv n=8 len=12500
		probe register len=12500
		probe send len=0 spin=2
		expect recv_ns=200000..230000 send_ns=400000..430000
		# 100 us on the wire for each.
		probe send n=4 len=12500 spin=8
		expect recv_ns=600000..630000 send_ns=800000..830000
		probe send op=$READ n=4 len=12500 spin=4
		expect send_ns=800000..830000
	done
}

@test hcasim_timing/receive_overtakes_acknowledgement {
	sim_up link_latency_ns=50000000
	open_pair one_cq=1
	probe recv n=2
	probe send n=2
	poll_receives 2
	expect n=2 opcode=128
}

# event_after SEND-ARGUMENT...: arm an empty CQ, send, and wait for the event.
event_after() {
	poll_receives 0
	probe events n=0
	local before=${REPLY_OF[n]}
	probe arm flags=$ARM
	probe send "$@"
	probe events n=$((before + 1)) wait_ms=1000
	expect n=$((before + 1))
}

@test hcasim_timing/period_from_completion {
	sim_up moderation=from_completion modify_cq_usecs=5000
	open_pair
	probe recv n=16
	event_after
	expect event_ns=3000..30000

	probe moderate count=4 usecs=20000
	expect took_ns=5000000..6000000
	event_after n=3
	expect event_ns=20003000..20030000
	event_after n=4 gap_usecs=10
	expect event_ns=33000..70000
}

@test hcasim_timing/period_from_event {
	sim_up cq_count=4 cq_usecs=60000
	open_pair
	probe recv n=16
	event_after
	expect event_ns=3000..30000
	event_after
	expect gap_ns=60000000..60030000
	event_after n=4
	expect event_ns=3000..30000
}

@test hcasim_timing/neteffect_fixed_timer {
	sim_up family=neteffect interrupt_mod_interval=50000
	open_pair
	probe recv n=16
	event_after
	expect event_ns=3000..30000
	event_after
	expect gap_ns=49970000..50030000
	sleep 0.2
	event_after
	expect event_ns=3000..30000
}

@test hcasim_timing/neteffect_tuned_timer_ignores_rdma {
	sim_up family=neteffect nes_drv_opt=0
	open_pair
	probe recv n=64
	probe send n=16
	probe arm flags=$ARM
	probe send n=8 rearm=1 gap_usecs=10
	probe events n=9
	expect n=8..9
}

@test hcasim_timing/neteffect_tuned_timer_follows_frames {
	local options events=()

	for options in 0x100 0; do
		sim_up family=neteffect nes_drv_opt=$options
		open_pair type=$RAW_PACKET
		probe recv n=128
		probe attach group=1
		probe send group=1 n=16 flags=0
		probe send group=1 n=64 rearm=1 gap_usecs=20
		probe events n=64
		events+=("${REPLY_OF[n]}")
	done
	check "events without the timer and with it" "${events[0]} > 55 && ${events[1]} < 40"
}

@test hcasim_timing/neteffect_no_event_when_empty {
	local family

	for family in generic:1 neteffect:0; do
		sim_up family=${family%:*} moderation=from_completion cq_usecs=60000
		open_pair
		probe recv
		probe arm flags=$ARM
		probe send spin=2
		probe events wait_ms=200
		expect n=${family#*:}
	done
}

@test hcasim_timing/hfi1_rings_move {
	sim_up family=hfi1 link_latency_ns=200000000
	open_pair
	probe register len=4096
	probe send op=$READ n=3 len=4096
	probe query
	expect s_last=0 s_cur=0 s_head=3
	sleep 0.25
	probe query
	expect s_last=0 s_cur=3
	probe query side=$RESPONDER
	expect ack_tail=0 ack_head=3 rq_psn=12
	poll_sends 3
	probe query side=$RESPONDER
	expect ack_tail=3 ack_head=3
}
