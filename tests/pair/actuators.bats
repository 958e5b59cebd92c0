# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: debug-pair-long 6.12-pair
# The adapter's own moderation, as ib_dim programs it.

# shellcheck source=tests/pair/setup.sh
. /src/tests/pair/setup.sh

@test pair_actuators/fixed_in_hardware_spares_events {
	local moderated

	at_both modprobe ib_dim policy=fixed usecs=4000 max_usecs=4000 count=1000
	nvme_pair_up
	expect_programmed 4000 1000
	verified_io --size=1m --bsrange=4k-4k
	at_both expect_rows 0 mlx5_0/cq_stats 'held-usecs>0'
	at_both expect_rows + mlx5_0/cq_stats held-by=hardware hw-failures=0 'events>0'
	# No CQ may have two events in one period.
	moderated=$(model moderated_cqs)
	load_open dev=mlx5_0
	wait_until knob_exceeds moderated_cqs $((moderated + 1))
	load_run count=20 | tee /tmp/report
	expect_rows 1 /tmp/report "elapsed-ns>$((18 * 4000000))"
}

@test pair_actuators/failed_command_falls_back_to_software {
	nvme_pair_up
	model fail_opcode=$MODIFY_CQ
	modprobe ib_dim policy=fixed usecs=200
	await_rows 0 mlx5_0/cq_stats held-by=hardware
	verified_io --size=1m
	expect_rows + mlx5_0/cq_stats 'hw-failures>0' held-by=software 'timer-polls>0'
	dmesg | grep 'modify_cq failed.*moderating in software'
}

@test pair_actuators/slow_command_delays_no_completion {
	local commands

	modprobe ib_dim policy=off
	load_open dev=mlx5_0 depth=4
	model command_ns=2000000000
	commands=$(model cq_modifications)
	ibdim dev set mlx5_0 policy fixed
	load_run count=20
	same "commands that ended meanwhile" "$commands" "$(model cq_modifications)"
	model command_ns=200000
	wait_until knob_exceeds cq_modifications $((commands + 1))
	expect_rows 2 mlx5_0/cq_stats comm=ib_dim_load held-by=hardware hw-failures=0
}
