# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.1
# What the ConnectX, Hermon and NetEffect back ends show and do.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh
# shellcheck source=tests/backend_lib.sh
. /src/tests/backend_lib.sh

@test backends_families/connectx_fields {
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

@test backends_families/connectx_limits {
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

@test backends_families/hermon_profile {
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

@test backends_families/hermon_adapts_in_hardware {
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

@test backends_families/nes_drv_opt {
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

@test backends_families/irdma_generations {
	local pair

	for pair in 0x1592:E810 0x1891:E822 0x124d:E823 0x188c:E823 0x579d:E825 0x12d2:E830; do
		family_up neteffect "part_id=${pair%:*}"
		view dev_stats
		expect "generation=${pair#*:}"
	done
}
