# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# guests: debug 6.1
# The registry, and what each back end shows and does.

# shellcheck source=tests/backend_lib.sh
. /src/tests/backend_lib.sh

test_loading_in_any_order() {
	# A back end may have arrived while the last test was being undone.
	reset_guest
	adapter_up sim0 family=hermon
	modprobe ib_dim
	served_by hermon
	same "the back ends loaded" ib_dim_hermon "$(grep -o '^ib_dim_\w*' /proc/modules)"
	same "ibdim's word" hermon "$(ibdim dev show | grep -oP 'backend \K\w+')"

	rmmod ib_dim
	modprobe ib_dim
	served_by hermon
	modprobe -r ib_dim_hermon
	modprobe ib_dim_connectx
	served_by generic

	set_attributes "$SIM" power=0 family=hfi1 power=1
	wait_until served_by hfi1
	rdma dev set sim0 name renamed
	test -f "${VIEWS%/*}/renamed/hfi1_qp_stats"
	rdma dev set renamed name sim0

	exec 3<"$VIEWS/hfi1_qp_stats"
	rmmod ib_dim_hfi1
	refused 'Input/output error' cat <&3
	test ! -e "$VIEWS/hfi1_qp_stats"
}

read_views() {
	until [[ -e /tmp/enough ]]; do
		cat "$VIEWS"/*_stats &>/dev/null || true
	done
	rm /tmp/enough
}

test_coming_and_going_under_load() {
	local family reader

	for family in connectx hermon neteffect hfi1; do
		family_up $family
		start_load
		read_views &
		reader=$!
		rmmod ib_dim_$family
		served_by generic
		modprobe ib_dim_$family
		served_by $family
		touch /tmp/enough
		wait $reader
		end_load
	done
}

test_connectx_fields() {
	family_up connectx
	view dev_stats
	expect generation=ConnectX-5 hw-max-usecs=4095 hw-period-from=event
	open_pair
	probe recv len=4097
	probe send len=4097
	view_qp "$REQUESTER_QPN"
	expect sq-psn=5 rq-psn=0 timeout=14 retry-cnt=7 rnr-retry=7
	view_qp "$RESPONDER_QPN"
	expect sq-psn=0 rq-psn=5

	family_up connectx part_id=0xa2dc
	view dev_stats
	expect generation=BlueField-3
	family_up connectx part_id=0x101e moderation=unsupported
	view dev_stats
	expect generation=unknown hw-max-usecs=0
}

adapter_moderates() {
	grep -qE "$1" /sys/kernel/debug/hcasim/sim0/cqs
}

test_connectx_limits() {
	family_up connectx
	ibdim dev set sim0 policy fixed max-usecs 10000 usecs 10000 count 4
	start_load
	wait_until adapter_moderates ' count 4 usecs 4095 '
	end_load

	family_up connectx moderation=unsupported
	ibdim dev set sim0 policy fixed
	start_load
	view cq_stats 'comm ib_dim_load'
	expect held-by=software hw-commands=0
	end_load
}

test_hermon_profile() {
	family_up hermon log_num_qp=10 log_num_cq=9 log_num_srq=8 srq_max_sgl=7
	view dev_stats
	expect generation=ConnectX-3 log-num-qp=10 log-num-cq=9 log-num-srq=8 \
		wqe-max-sgl=16 srq-max-sgl=7 desc-bytes=512 real-max-sgl=25
	open_pair sges=4
	view_qp "$REQUESTER_QPN"
	expect sq-stride-bytes=128 sq-sges=4
	open_pair sges=5
	view_qp "$REQUESTER_QPN"
	expect sq-stride-bytes=256 sq-sges=12

	family_up hermon wqe_max_sgl=32 part_id=0x1007
	view dev_stats
	expect generation=ConnectX-3-Pro desc-bytes=1008 real-max-sgl=56
	open_pair sges=29
	view_qp "$REQUESTER_QPN"
	expect sq-stride-bytes=1024 sq-sges=32
}

test_hermon_adapts_in_hardware() {
	family_up hermon
	ibdim dev set sim0 policy classic
	start_load
	wait_until adapter_moderates ' usecs [1-9]'
	view cq_stats 'comm ib_dim_load'
	expect held-by=hardware
	end_load
}

# expect_policy POLICY NES-DRV-OPT
expect_policy() {
	rmmod ib_dim_neteffect
	modprobe ib_dim_neteffect nes_drv_opt="$2"
	view cq_stats 'comm ib_dim_load'
	expect policy="$1" held-by=software
}

holds() {
	grep -q 'comm ib_dim_load .* held-usecs [1-9]' "$VIEWS/cq_stats"
}

test_nes_drv_opt() {
	family_up neteffect
	view dev_stats
	expect generation=NE020 nes-drv-opt=0x0 hw-max-usecs=0
	ibdim dev set sim0 policy fixed
	start_load
	expect_policy off 0x500
	view dev_stats
	expect moderation-off-by=nes_drv_opt
	ibdim dev reset sim0
	sleep 0.3
	! holds || fail "held completions with moderation off"
	expect_policy fixed 0x16ff
	wait_until holds
	end_load
}

# The line that hfi1's own qp_stats would have for a QP number.
hfi1_line() {
	grep " QP $(printf %x "$1") R " "$VIEWS/hfi1_qp_stats"
}

test_hfi1_rings() {
	local n='[0-9]+' x='[0-9a-f]+'
	local format="^N $n B QP $x R $n RC 3 $SEND f=$x 0 0 0 14 $n $n SPSN( $x){5} RPSN $x"

	format+=" S\(0 0 0 0 3 130 $n\) R\(0 0 25\) RQP $x LID 1 SL 0 MTU $n 7 7 7 7"
	format+=" SDE 0+,0 SC 0+,0 SCQ 0 0 PID 0 OS $x $x E 0 0 0 RNR $n RQ 129$"

	family_up hfi1
	open_pair
	probe recv n=5
	echo all >"$SIM/stall"
	probe send n=3
	view_qp "$REQUESTER_QPN"
	expect s-last=0 s-head=3 s-size=130 ack-size=25 send-cq-head=0
	hfi1_line "$REQUESTER_QPN" | tee /dev/stderr | grep -qE "$format"

	echo none >"$SIM/stall"
	poll_sends 3
	view_qp "$REQUESTER_QPN"
	expect s-last=3 s-acked=3 s-cur=3 s-tail=3 s-head=3 sq-psn=3 acked-psn=2 \
		send-cq-head=3 send-cq-tail=3
	view_qp "$RESPONDER_QPN"
	expect r-head=5 r-tail=3 r-size=129 rq-psn=3 recv-cq-head=3 recv-cq-tail=0
	hfi1_line "$REQUESTER_QPN" | grep -q ' I QP .* S(3 3 3 3 3 130 '

	probe modify state=$RESET
	! hfi1_line "$REQUESTER_QPN" || fail "listed a QP that rdmavt does not"
}
