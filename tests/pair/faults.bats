# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12-pair
# ib_dim under I/O, while the link, a QP or an interrupt fails.

# shellcheck source=tests/pair/setup.sh
. /src/tests/pair/setup.sh

@test pair_faults/random_loss {
	local counter
	local -A before

	holding_ib_dim
	on_target modprobe ib_dim
	nvme_pair_up
	for counter in out_of_sequence packet_seq_err duplicate_request; do
		before[$counter]=$(port_counter "$counter")
	done
	on_both model drop_one_in=40
	verified_io --size=2m
	for counter in "${!before[@]}"; do
		check "$counter" "$(port_counter "$counter") > ${before[$counter]}"
	done
	expect_no_reconnect
}

@test pair_faults/total_loss_and_reconnection {
	at_both holding_ib_dim
	nvme_pair_up reconnect_delay=1
	light_fio_start
	on_target model drop_one_in=1
	await_rows + mlx5_0/flight_recorder event=error first-error=transport-retry-counter-exceeded
	on_target model drop_one_in=0
	await_disk_io
	fio_stop
}

@test pair_faults/receiver_not_ready {
	local before

	holding_ib_dim stall_msecs=100
	before=$(port_counter out_of_buffer)
	load_open dev=mlx5_0 ring=4
	load_start starve=1 patience_msecs=400
	await_rows 1 mlx5_0/qp_stats stalled=recv-starved
	check "refusals" "$(port_counter out_of_buffer) > $before"
	load_ends failed
	load_close
	load dev=mlx5_0 count=5
}

@test pair_faults/access_error {
	holding_ib_dim
	load_open dev=mlx5_0 depth=4
	load_run count=20
	load_start sabotage=key
	load_ends failed
	await_rows 1 mlx5_0/qp_stats first-error=local-protection-error state=ERR
	load_close
	load dev=mlx5_0 count=5
}

@test pair_faults/cq_overruns_during_a_hold {
	holding_ib_dim usecs=10000 max_usecs=10000 count=65535
	load_open dev=mlx5_0 depth=64 cqe=16 drain=0
	load_start patience_msecs=200
	load_ends failed
	dmesg | grep 'CQ error on CQN'
	load_close
	load dev=mlx5_0 count=5
}

@test pair_faults/lost_interrupt {
	expect_recoveries
	modprobe ib_dim policy=off stall_msecs=200
	nvme_pair_up
	verified_io --size=64k
	model lose_interrupts=1000
	dd if="$DISK" of=/dev/null bs=4k count=1 iflag=direct
	await_rows 1 mlx5_0/cq_stats 'recoveries>0'
	check "interrupts lost" "$(model lose_interrupts) < 1000"

	model lose_interrupts=0
	verified_io --size=256k
	expect_no_reconnect
}
