# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12-pair
# The model's RC verbs and their errors, on loopback, through mlx5_ib.

# shellcheck source=tests/pair/setup.sh
. /src/tests/pair/setup.sh
# shellcheck source=tests/probe/verbs.sh
. /src/tests/probe/verbs.sh

@test pair_verbs/data {
	modprobe hcasim_probe
	moves_data

	# Inline data needs no key.
	open_pair sges=4
	probe recv
	probe send flags=$INLINE len=27 sges=2 lkey_xor=0x7000
	poll_receives 1
	expect status=0 len=27
	probe compare len=27
	expect equal=1 rest_untouched=1
}

@test pair_verbs/keys_and_bounds {
	modprobe hcasim_probe
	checks_keys
	checks_local_keys
	refuses_long_message
}

@test pair_verbs/flush_and_last_wqe {
	modprobe hcasim_probe
	flushes
}

@test pair_verbs/srq_limit {
	modprobe hcasim_probe
	open_pair srq=1
	probe recv n=5 srq_limit=3
	probe send n=2
	poll_receives 2
	! saw_async $SRQ_LIMIT || fail "an event with three receives left"
	probe send
	wait_until saw_async $SRQ_LIMIT
}

@test pair_verbs/receiver_not_ready {
	local before

	modprobe hcasim_probe
	waits_for_receives

	before=$(port_counter out_of_buffer)
	open_pair rnr_retry=3
	probe send
	poll_sends 1
	expect status=$RNR_RETRY_EXC_ERR
	same "attempts" 4 $(($(port_counter out_of_buffer) - before))
}

@test pair_verbs/all_packets_lost {
	local timeouts dropped

	modprobe hcasim_probe
	timeouts=$(port_counter local_ack_timeout_err) dropped=$(model dropped_packets)
	open_pair
	probe recv
	model drop_one_in=1
	probe send
	# Each of the eight attempts waits for 67 ms.
	probe poll cq=$SEND_CQ wait_ms=500
	expect n=0
	poll_sends 1
	expect status=$RETRY_EXC_ERR
	in_state 0 $ERR
	same "timeouts" 8 $(($(port_counter local_ack_timeout_err) - timeouts))
	same "packets" 8 $(($(model dropped_packets) - dropped))
}

@test pair_verbs/cq_overrun {
	modprobe hcasim_probe
	# mlx5_ib adds an entry.
	open_pair cqe=3
	probe recv n=5
	probe send n=4 flags=0
	in_state $RESPONDER $RTS
	! saw_async $CQ_ERR || fail "an event for a CQ that is only full"
	probe send flags=0
	wait_until saw_async $CQ_ERR
	wait_until saw_async $QP_FATAL
	in_state $RESPONDER $ERR
	query_firmware "$RESPONDER_QPN"
	expect status=9 producer_counter=4
}

@test pair_verbs/queries_tell_the_truth {
	modprobe hcasim_probe
	open_pair
	probe recv n=2 len=4096
	# Three packets each, and the third message finds no receive.
	probe send n=3 len=2500
	poll_sends 2
	query_firmware "$REQUESTER_QPN"
	expect sw_sq_wqebb_counter=3 hw_sq_wqebb_counter=2 last_acked_psn=5 next_send_psn=6..9
	query_firmware "$RESPONDER_QPN"
	expect sw_rq_counter=2 hw_rq_counter=2 next_rcv_psn=6 rmsn=2 \
		producer_counter=2 consumer_counter=0 last_notified_index=0

	probe recv n=3 len=4096
	poll_receives 3
	probe arm flags=$ARM
	query_firmware "$REQUESTER_QPN"
	expect hw_sq_wqebb_counter=3 last_acked_psn=8 next_send_psn=9
	query_firmware "$RESPONDER_QPN"
	expect sw_rq_counter=5 hw_rq_counter=3 next_rcv_psn=9 producer_counter=3 consumer_counter=3 st=9

	probe send
	expect_events 1
	query_firmware "$RESPONDER_QPN"
	expect last_notified_index=4 st=10
}
