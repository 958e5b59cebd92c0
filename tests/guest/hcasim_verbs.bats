# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12 newest
# hcasim's verbs: data, keys, bounds and errors, on iWARP, RoCE and rdmavt.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh
# shellcheck source=tests/probe/verbs.sh
. /src/tests/probe/verbs.sh

# In 6.1, FORTIFY_SOURCE wrongly warns of rdmavt's own copy of any RDMA request.
rdmavt_warns() {
	grep -qF 'field "&wqe->wr"' "$(modinfo -n rdmavt)"
}

# on_each_engine FUNCTION
on_each_engine() {
	local family families=(generic connectx)

	rdmavt_warns || families+=(hfi1)
	for family in "${families[@]}"; do
		echo "family $family"
		sim_up family="$family"
		"$1"
	done
}

@test hcasim_verbs/data {
	on_each_engine moves_data
}

@test hcasim_verbs/remote_keys_and_bounds {
	on_each_engine checks_keys
}

@test hcasim_verbs/local_keys {
	sim_up
	checks_local_keys
}

@test hcasim_verbs/receive_too_short {
	on_each_engine refuses_long_message
}

@test hcasim_verbs/receiver_not_ready {
	on_each_engine waits_for_receives
}

@test hcasim_verbs/flush {
	on_each_engine flushes
}

loses_peer() {
	open_pair
	probe send n=2
	probe destroy side=$RESPONDER
	poll_sends 2
	expect n=2 status=$FLUSH_ERR

	open_pair
	probe destroy side=$RESPONDER
	probe send
	poll_sends 1
	expect status=$RETRY_EXC_ERR
	refused 'not supported' probe open type=$RAW_PACKET
	refused 'not supported' probe open type=$UD
}

@test hcasim_verbs/peer_destroyed {
	on_each_engine loses_peer
}

@test hcasim_verbs/ring_indices {
	sim_up
	open_pair wr=8
	probe recv n=8
	refused 'Cannot allocate' probe recv
	probe send n=2 flags=0
	probe send
	probe send n=5 flags=0
	refused 'Cannot allocate' probe send
	truth qps "$REQUESTER_QPN"
	expect rqpn="$RESPONDER_QPN" sq_size=8 sq_posted=8 sq_completed=8 sq_reaped=0

	poll_sends 1
	probe send n=3
	truth qps "$REQUESTER_QPN"
	expect sq_posted=11 sq_completed=8 sq_reaped=3
	truth qps "$RESPONDER_QPN"
	expect rq_posted=8 rq_completed=8 rq_reaped=0
	poll_receives 8
	truth qps "$RESPONDER_QPN"
	expect rq_reaped=8

	probe modify state=$RESET
	truth qps "$REQUESTER_QPN"
	expect state=RESET sq_posted=0 sq_reaped=0
	expect_silence $SEND_CQ
}

@test hcasim_verbs/destroy_takes_completions {
	sim_up
	open_pair one_cq=1
	probe recv n=3
	probe send n=3
	probe destroy
	poll_receives 3
	expect n=3 opcode=128 ordered=1
}

@test hcasim_verbs/connection_management {
	local family

	for family in connectx neteffect; do
		sim_up family=$family
		probe cm_double_close
		expect reads_allowed=3
		probe cm_reject
		probe cm_no_listener
	done
	refused 'reset by peer' probe cm_reset_active
	refused 'reset by peer' probe cm_reset_listener
	probe cm_double_close
}
