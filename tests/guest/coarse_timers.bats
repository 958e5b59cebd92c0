# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12-coarse
# With highres=off a timer fires only at a tick, long after max_usecs.

# shellcheck source=tests/ibdim_lib.sh
. /src/tests/ibdim_lib.sh
# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

@test coarse_timers/only_the_adapter_moderates {
	local policy

	adapter_up sim0
	modprobe ib_dim actuator=software
	load_open dev=sim0 depth=32
	for policy in fixed classic adaptive; do
		ibdim dev set sim0 policy $policy
		load_run count=300
		expect_rows 2 sim0/cq_stats held-usecs=0
	done
	expect_rows 2 sim0/cq_stats policy=observe
	expect_json '.[0].verdict == "no-timers"'
	dmesg | grep 'without high-resolution timers'

	set_attributes "$HCASIM/sim0" fail_modify_cq=1
	ibdim dev set sim0 policy fixed actuator auto
	await_rows 1 sim0/cqs usecs=50
	await_rows 1 sim0/cq_stats hw-failures=1 held-by=software
	load_run count=300
	expect_rows 2 sim0/cq_stats held-usecs=0
}
