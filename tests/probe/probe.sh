# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# In a guest: drive hcasim_probe, and read hcasim's own view of its queues.

# The kernel's numbers for opcodes, flags, statuses, states and events.
WRITE=0 WRITE_IMM=1 SEND=2 SEND_IMM=3 READ=4 LOCAL_INV=7 SEND_INV=9
SIGNALLED=2 SOLICITED=4 INLINE=8
ARM_SOLICITED=1 ARM=2 ARM_REPORT=6
LOC_LEN_ERR=1 LOC_PROT_ERR=4 FLUSH_ERR=5 REM_INV_REQ_ERR=9 REM_ACCESS_ERR=10
REM_OP_ERR=11 RETRY_EXC_ERR=12 RNR_RETRY_EXC_ERR=13
RESET=0 RTS=3 ERR=6
CQ_ERR=1 QP_FATAL=2 QP_ACCESS_ERR=8 SRQ_LIMIT=32768 LAST_WQE=65536
SEND_CQ=0 RECV_CQ=1 RESPONDER=1 UD=4 RAW_PACKET=8

SIM=$HCASIM/sim0
declare -gA REPLY_OF

remember() {
	REPLY_OF=()
	while (($#)); do
		REPLY_OF[$1]=$2
		shift 2
	done
}

# probe COMMAND [NAME=NUMBER...]: run it, and keep its reply for "expect".
probe() {
	local words

	echo "$*" >/sys/kernel/debug/hcasim_probe || return
	read -ra words </sys/kernel/debug/hcasim_probe
	remember "${words[@]}"
	ASKED=$*
}

# truth {cqs|qps} NUMBER: keep hcasim's line on that object for "expect".
truth() {
	local words

	while read -ra words; do
		[[ ${words[1]} != "$2" ]] || break
	done <"/sys/kernel/debug/hcasim/sim0/$1"
	remember "${words[@]}"
	ASKED="$1 $2"
}

# expect KEY=VALUE... or KEY=LOW..HIGH
expect() {
	local pair key wanted

	for pair; do
		key=${pair%%=*} wanted=${pair#*=}
		if [[ $wanted == *..* ]]; then
			check "line ${BASH_LINENO[0]}: $key after '$ASKED'" \
				"${REPLY_OF[$key]} >= ${wanted%..*} && ${REPLY_OF[$key]} <= ${wanted#*..}"
		else
			same "line ${BASH_LINENO[0]}: $key after '$ASKED'" "$wanted" "${REPLY_OF[$key]}"
		fi
	done
}

# sim_up [SETTING=VALUE...]: a new sim0 in place of any old one, and the probe on it.
sim_up() {
	if [[ -d $SIM ]]; then
		set_attributes "$SIM" power=0 family=generic "$@" power=1
	else
		adapter_up sim0 "$@"
		modprobe hcasim_probe
	fi
}

# open_pair [NAME=NUMBER...]: connect the probe's QPs, and note their numbers.
open_pair() {
	probe open "$@"
	REQUESTER_QPN=${REPLY_OF[requester]} RESPONDER_QPN=${REPLY_OF[responder]}
	RECV_CQN=${REPLY_OF[recv_cqn]}
}

# Waiting for what should come is patient; for what should not, brief.
poll_sends() {
	probe poll cq=$SEND_CQ n="$1" wait_ms=$(($1 ? 5000 : 0))
}

poll_receives() {
	probe poll n="$1" wait_ms=$(($1 ? 5000 : 0))
}

# expect_events N: the receive CQ has had that many since "open", and no more come.
expect_events() {
	probe events n="$1" wait_ms=5000
	probe events n=$(($1 + 1))
	expect n="$1"
}

# expect_silence CQ: nothing completes there.
expect_silence() {
	probe poll cq="$1"
	expect n=0
}

in_state() {
	probe query side="$1"
	[[ ${REPLY_OF[state]} == "$2" ]]
}

saw_async() {
	probe events n=0
	((REPLY_OF[async] & $1))
}
