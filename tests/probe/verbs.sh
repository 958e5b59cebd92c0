# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In a guest: what the probe must find of any adapter's RC verbs.

# shellcheck source=tests/probe/probe.sh
. /src/tests/probe/probe.sh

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

refuses_long_message() {
	open_pair
	probe recv len=63
	probe send len=64
	poll_sends 1
	expect status=$REM_INV_REQ_ERR
	poll_receives 1
	expect status=$LOC_LEN_ERR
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

checks_local_keys() {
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
