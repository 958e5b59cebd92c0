# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12-pair 6.1-pair
# The kernel's DIM counts whole completions in a millisecond, so it takes no step in
# a guest that a busy host can slow down.

# shellcheck source=tests/pair/setup.sh
. /src/tests/pair/setup.sh

await_kernel_dim() {
	wait_until knob_exceeds cq_modifications $(($(model cq_modifications) + 2))
}

# The kernel's DIM decides once in 64 events, and its commands take a while to stop.
expect_no_commands() {
	local before

	await_disk_io
	before=$(model cq_modifications)
	await_growth 512 completions mlx5_0/cq_stats
	same "MODIFY_CQ commands" "$before" "$(model cq_modifications)"
}

@test pair_kernel_dim/hand_over_and_back {
	local moderated

	nvme_pair_up
	# It steps only when the rate changes.
	light_fio_start --rate_iops=2000 --rate_process=poisson
	await_kernel_dim

	holding_ib_dim usecs=50
	expect_no_commands
	expect_programmed 0 0
	moderated=$(model moderated_cqs)

	ibdim dev set mlx5_0 actuator auto usecs 300 count 7
	await_rows 0 mlx5_0/cq_stats held-by=software
	expect_no_commands
	expect_programmed 300 7
	same "moderated CQs" $((moderated + $(values managed-cqs mlx5_0/dev_stats))) \
		"$(model moderated_cqs)"

	rmmod ib_dim
	await_kernel_dim
	same "the switch" on "$(moderation_switch mlx5_0)"
	fio_stop
	expect_no_reconnect
}
