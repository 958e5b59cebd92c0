# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12
# The back ends with unmodified consumers, and beside the real drivers.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh
# shellcheck source=tests/backend_lib.sh
. /src/tests/backend_lib.sh

@test backends_stock/nvme {
	local family

	modprobe ib_dim
	for family in connectx hermon neteffect; do
		nvme_up sim0 family=$family
		wait_until served_by $family
		verified_io --size=2m
		view dev_stats
		check "completions seen on $family" "${REPLY_OF[completions]} > 100"
		nvme_down sim0
	done
}

# The guest has none of their hardware, so this shows only that they coexist.
@test backends_stock/beside_the_real_drivers {
	local pair

	modprobe -a mlx5_ib mlx4_ib irdma hfi1 ib_qib
	defer rmmod mlx5_ib mlx4_ib irdma hfi1 ib_qib
	for pair in 1:connectx 2:hermon 8:neteffect 9:neteffect 15:hfi1 16:hfi1; do
		same "driver id ${pair%:*}" "ib_dim_${pair#*:}" \
			"$(modprobe -R "ib-dim-driver-${pair%:*}")"
	done
	for pair in connectx hermon neteffect hfi1; do
		family_up $pair
		load dev=sim0 depth=8 count=100
	done
}

@test backends_stock/hfi1_ack_ring {
	family_up hfi1
	open_pair
	probe register
	poll_sends 1
	probe send op=$READ n=3
	poll_sends 3
	view_qp "$RESPONDER_QPN"
	expect ack-tail=3 ack-head=3
	grep -q ' R(3 3 25) ' "$VIEWS/hfi1_qp_stats"
}

@test backends_stock/hfi1_user_qps {
	family_up hfi1
	qperf &
	wait_until qperf_answers
	qperf 127.0.0.1 --time 100 rc_fetch_add_mr &
	wait_until grep -qE 'comm qperf .* ack-head [1-9]' "$VIEWS/qp_stats"
	wait_until grep -qE 'comm qperf .* s-head [1-9].* send-cq-tail [1-9]' "$VIEWS/qp_stats"
	grep -q " PID $! " "$VIEWS/hfi1_qp_stats"
}
