# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12 newest
# hcasim's verbs: data, keys, bounds and errors, on iWARP, RoCE and rdmavt.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh
# shellcheck source=tests/probe/probe.sh
. /src/tests/probe/probe.sh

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

moves_data() {
	local op

	open_pair sges=4
	probe recv len=20000 sges=4
	probe send op=$SEND_IMM len=12345 sges=3
	poll_receives 1
	expect n=1 status=0 len=12345 imm=0x1234
	probe compare len=12345
	expect equal=1 rest_untouched=1

	for op in $WRITE $WRITE_IMM $READ; do
		open_pair sges=4
		probe register len=65536
		probe recv
		probe compare len=65536
		expect equal=0
		probe send op="$op" len=65536 sges=3
		poll_sends 1
		expect n=1 status=0
		probe compare len=65536
		expect equal=1 rest_untouched=1
		poll_receives $((op == WRITE_IMM))
		expect n=$((op == WRITE_IMM))
	done
}

@test hcasim_verbs/data {
	on_each_engine moves_data
}

# denied ACCESS SEND-ARGUMENT...: both QPs fail, and no memory changes.
denied() {
	open_pair
	probe register len=8192 access="$1"
	probe send flags=0 "${@:2}"
	poll_sends 1
	expect status=$REM_ACCESS_ERR
	wait_until in_state 0 $ERR
	wait_until in_state $RESPONDER $ERR
	probe compare len=0
	expect rest_untouched=1
}

checks_keys() {
	local op

	denied 7 op=$WRITE key_xor=1
	denied 7 op=$WRITE key_xor=0x40000000
	denied 7 op=$WRITE len=8193
	denied 7 op=$READ offset=8129
	denied 7 op=$READ offset=0xffffffff
	denied 5 op=$WRITE
	denied 3 op=$READ

	for op in $SEND_INV $LOCAL_INV; do
		open_pair
		probe register len=8192
		probe recv
		probe send op=$READ offset=8128
		poll_sends 1
		expect status=0
		probe send op="$op"
		probe send op=$READ
		poll_sends 2
		expect n=2 status=$REM_ACCESS_ERR
	done
}

@test hcasim_verbs/remote_keys_and_bounds {
	on_each_engine checks_keys
}

@test hcasim_verbs/local_keys {
	sim_up
	open_pair
	probe recv
	probe send lkey_xor=0x7000
	poll_sends 1
	expect status=$LOC_PROT_ERR

	open_pair
	probe recv lkey_xor=0x7000
	probe send
	poll_sends 1
	expect status=$REM_OP_ERR
	poll_receives 1
	expect status=$LOC_PROT_ERR

	denied 7 op=$WRITE key_xor=1
	wait_until saw_async $QP_ACCESS_ERR
}

refuses_long_message() {
	open_pair
	probe recv len=63
	probe send len=64
	poll_sends 1
	expect status=$REM_INV_REQ_ERR
	poll_receives 1
	expect status=$LOC_LEN_ERR
}

@test hcasim_verbs/receive_too_short {
	on_each_engine refuses_long_message
}

waits_for_receives() {
	local srq

	for srq in 0 1; do
		open_pair srq=$srq
		probe send n=5
		expect_silence $SEND_CQ
		probe recv n=2
		poll_sends 2
		expect n=2 status=0
		probe recv n=3
		poll_sends 3
		expect n=3 status=0 ordered=1
		poll_receives 5
		expect n=5 status=0 ordered=1
	done
}

@test hcasim_verbs/receiver_not_ready {
	on_each_engine waits_for_receives
}

flushes() {
	open_pair
	probe send n=3 flags=0
	probe modify state=$ERR
	probe send
	poll_sends 4
	expect n=4 status=$FLUSH_ERR ordered=1

	probe recv n=3
	probe modify side=$RESPONDER state=$ERR
	probe recv
	poll_receives 4
	expect n=4 status=$FLUSH_ERR ordered=1

	open_pair srq=1
	probe recv n=3
	probe modify side=$RESPONDER state=$ERR
	wait_until saw_async $LAST_WQE
	expect_silence $RECV_CQ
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
