# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12
# A CPU that is flooded with completions still does everything else.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

keep_alives_reach() {
	(($(grep -c 'nvme_setup_cmd.*keep_alive' /sys/kernel/tracing/trace) >= $1))
}

# The guest fails on a soft lockup or an RCU stall; both limits are lowered here.
@test fairness/flooded_cpu {
	local poll floods=()

	holding_ib_dim usecs=200
	adapter_up sim0
	target_up memory_backed=1
	modprobe nvme-rdma
	defer set_attributes /sys devices/system/cpu/cpu1/online=1 kernel/tracing/events/enable=0 \
		module/rcupdate/parameters/rcu_cpu_stall_timeout=21
	defer set_attributes /proc/sys/kernel watchdog_thresh=10
	set_attributes /proc/sys/kernel watchdog_thresh=3
	set_attributes /sys module/rcupdate/parameters/rcu_cpu_stall_timeout=6 \
		devices/system/cpu/cpu1/online=0 kernel/tracing/events/nvme/nvme_setup_cmd/enable=1
	for poll in softirq workqueue; do
		load_open dev=sim0 poll=$poll depth=256 qps=2
		load_start
		floods+=("$LOAD $LOAD_PID $REPORT")
	done

	host_connect nr_io_queues=1 keep_alive_tmo=5
	dd if="$DISK" of=/dev/null bs=4k count=16 iflag=direct
	wait_until keep_alives_reach 3
	expect_no_reconnect
	for poll in "${floods[@]}"; do
		read -r LOAD LOAD_PID REPORT <<<"$poll"
		load_stop
	done
	expect_rows 4 sim0/cq_stats comm=ib_dim_load 'held-usecs>0'
}
