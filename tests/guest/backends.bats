# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: debug 6.1
# The registry, and the one back end that reads a driver's own structures.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh
# shellcheck source=tests/backend_lib.sh
. /src/tests/backend_lib.sh

@test backends/loading_in_any_order {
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

	exec {view}<"$VIEWS/hfi1_qp_stats"
	rmmod ib_dim_hfi1
	refused 'Input/output error' cat <&"$view"
	test ! -e "$VIEWS/hfi1_qp_stats"
}

read_views() {
	until [[ -e /tmp/enough ]]; do
		cat "$VIEWS"/*_stats &>/dev/null || true
	done
	rm /tmp/enough
}

@test backends/coming_and_going_under_load {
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

# The line that hfi1's own qp_stats would have for a QP number.
hfi1_line() {
	grep " QP $(printf %x "$1") R " "$VIEWS/hfi1_qp_stats"
}

@test backends/hfi1_rings {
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
