# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: debug-pair 6.12-pair 6.1-pair
# ib_dim on the stock mlx5 drivers, under NVMe-oF between two hosts.

# shellcheck source=tests/pair/setup.sh
. /src/tests/pair/setup.sh

@test pair_nvme/both_ends_are_moderated_on_every_vector {
	local cpus vector

	cpus=$(nproc)
	at_both holding_ib_dim
	nvme_pair_up
	verified_io --size=1m --offset_increment=1m --numjobs="$cpus" \
		--cpus_allowed="0-$((cpus - 1))" --cpus_allowed_policy=split
	expect_moderated mlx5_0 nvme_rdma
	at_target expect_moderated mlx5_0 nvmet_rdma
	for ((vector = 0; vector < cpus; vector++)); do
		at_both expect_rows + mlx5_0/cq_stats "vector=$vector" 'events>0' 'timer-polls>0'
		grep -E "[1-9][0-9]* .*PCI-MSI.* mlx5_comp$vector@" /proc/interrupts
	done
	at_both await_rows 1 mlx5_0/dev_stats backend=connectx generation=ConnectX-5
	expect_no_reconnect
}

cqs_with_kernel_dim() {
	rdma resource show cq | grep -c 'adaptive-moderation on'
}

# Each end is loaded while the other is not, while it is, and with each policy.
@test pair_nvme/loading_and_unloading_under_io {
	local step dims

	nvme_pair_up
	dims=$(cqs_with_kernel_dim)
	light_fio_start
	for step in 'at_initiator holding_ib_dim' 'at_target modprobe ib_dim' \
		'at_initiator rmmod ib_dim' 'at_initiator modprobe ib_dim' 'at_target rmmod ib_dim' \
		'at_target holding_ib_dim' 'at_both rmmod ib_dim'; do
		$step
		await_disk_io
		[[ $step == *rmmod* ]] || "${step%% *}" expect_rows + mlx5_0/cq_stats 'completions>128'
		[[ $step != 'at_initiator holding'* ]] ||
			check "CQs left to the kernel's DIM" "$(cqs_with_kernel_dim) < $dims"
	done
	same "CQs given back to it" "$dims" "$(cqs_with_kernel_dim)"
	fio_stop
	expect_no_reconnect
}
