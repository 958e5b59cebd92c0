# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.1
# Taking an hcasim adapter, or its link, away from under NVMe-oF.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

SIM=$HCASIM/sim0

# Short queues, since a debug kernel takes long to allocate their buffers.
small_nvme_up() {
	adapter_up sim0 "$@"
	target_up memory_backed=1
	host_connect nr_io_queues=1 queue_size=16 reconnect_delay=1
}

is_busy() {
	grep -qE 'sq_posted [0-9]{3}' /sys/kernel/debug/hcasim/sim0/qps
}

# start_io [SETTING=VALUE...]: reads that go on until the disk fails. A slow
# link keeps some in flight, and leaves an emulated CPU time for the test itself.
start_io() {
	small_nvme_up "$@"
	set_attributes "$SIM" link_latency_ns=30000000
	fio --name=load --filename="$DISK" --direct=1 --ioengine=io_uring --rw=randread \
		--iodepth=8 --time_based --runtime=100 >/dev/null 2>&1 &
	wait_until is_busy
}

expect_gone() {
	wait_until test ! -e /sys/class/infiniband/sim0
	host_disconnect
	! wait $! || fail "fio saw no error"
	target_down
}

@test hcasim_removal/rmdir_under_io {
	start_io
	refused 'in use' rmmod hcasim
	rmdir "$SIM"
	expect_gone
}

@test hcasim_removal/power_off_with_faults_set {
	start_io family=connectx
	set_attributes "$SIM" stall=all withhold_flush=all power=0
	expect_gone
	same stall none "$(<"$SIM/stall")"
}

@test hcasim_removal/netdev_unregistered_under_io {
	start_io
	ip link delete "$NETDEV"
	expect_gone
	wait_until grep -qx 0 "$SIM/power"
}

controller_is() {
	grep -qx "$1" /sys/class/nvme/nvme*/state
}

@test hcasim_removal/netdev_down_and_up {
	small_nvme_up family=neteffect
	ip link set "$NETDEV" down
	wait_until controller_is connecting
	grep -q DOWN /sys/class/infiniband/sim0/ports/1/state
	ip link set "$NETDEV" up
	wait_until controller_is live
	verified_io --size=256k
}
