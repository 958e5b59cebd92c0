# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: debug-pair-long 6.12-pair
# The adapter dies under I/O and under ib_dim, and comes back.

# shellcheck source=tests/pair/setup.sh
. /src/tests/pair/setup.sh

logged() {
	[[ $(dmesg) == *"$1"* ]]
}

start_io() {
	at_both holding_ib_dim
	nvme_pair_up ctrl_loss_tmo=0
	light_fio_start
}

expect_failure_and_a_fresh_start() {
	! wait "$FIO_PID" || fail "fio did not notice"
	connectx_up
	host_connect nr_io_queues=1 queue_size=32 keep_alive_tmo=3600
	verified_io --size=512k
	expect_moderated mlx5_0 nvme_rdma
}

@test pair_removal/firmware_crash {
	start_io
	model firmware_crashed=1
	wait_until logged 'health recovery succeeded'
	logged 'firmware internal error'
	same "crashed, after the reset" 0 "$(model firmware_crashed)"
	expect_failure_and_a_fresh_start
}

@test pair_removal/surprise_removal_and_rescan {
	start_io
	model unplugged=1
	wait_until logged 'Fatal error 1 detected'
	echo 1 >"$CONNECTX/remove"
	same "ib_dim's devices" '' "$(ls /sys/kernel/debug/ib_dim)"
	echo 1 >/sys/bus/pci/rescan
	[[ ! -e $CONNECTX ]] || fail "found while it was unplugged"

	model unplugged=0
	echo 1 >/sys/bus/pci/rescan
	expect_failure_and_a_fresh_start
}
