# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Each test in a pair starts with both adapters up and at their defaults, no
# connection, and none of the project's modules.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh
# shellcheck source=tests/probe/probe.sh
. /src/tests/probe/probe.sh
# shellcheck source=tools/guest/consumers.sh
. /src/tools/guest/consumers.sh

# On a busy host, fio alone can take a minute to start on the debug kernel.
PATIENCE_S=300
MODIFY_CQ=0x403
DEFAULT_KNOBS=(latency_ns=500000 link_mbps=100000 command_ns=200000 fail_opcode=0 drop_one_in=0
	lose_interrupts=0 forced_usecs=0 forced_count=0 period_from_completion=0 ignore_solicited=0)

# at_target COMMAND...: as on_target, with the tests' own functions too.
at_target() {
	on_target eval ". /src/tests/pair/setup.sh; ${*@Q}"
}

at_initiator() {
	"$@"
}

at_both() {
	at_target "$@"
	"$@"
}

# The target's kernel log is that of the present test.
reset_target() {
	model "${DEFAULT_KNOBS[@]}"
	reset_guest
	! dmesg -c | grep "event was lost"
}

# The initiator lets go first, or it would wait for a target that has gone.
reset_guest_and_peer() {
	model "${DEFAULT_KNOBS[@]}" && reset_guest && at_target reset_target
}

RESET_AFTER_TEST=reset_guest_and_peer

# nvme_pair_up [OPTION=VALUE...]: a disk that stores its data. Keep-alives would
# time out on a busy host, and would make up for a lost interrupt.
nvme_pair_up() {
	on_target target_up memory_backed=1
	host_connect nr_io_queues="$(nproc)" queue_size=32 keep_alive_tmo=3600 "$@"
}

# In place of traffic.sh's, since the disk is at the other end.
disk_writes() {
	read -r _ _ _ _ WRITES _ <<<"$(on_target cat /sys/block/nullb0/stat)"
}

# Light, since a test pays for all the I/O that happens while it waits.
light_fio_start() {
	fio_start --bsrange=4k-8k --size=1m --iodepth=4 "$@"
}

# port_counter NAME
port_counter() {
	echo 0 >/sys/class/infiniband/mlx5_0/ports/1/hw_counters/lifespan
	echo "$(<"/sys/class/infiniband/mlx5_0/ports/1/hw_counters/$1")"
}

# query_firmware QPN: keep its word on that QP and its receive CQ, for "expect".
query_firmware() {
	local folder=/sys/kernel/debug/mlx5_query words

	[[ -d $folder ]] || modprobe mlx5_query
	echo "$1" >$folder/qpn
	read -ra words <$folder/state
	remember "${words[@]}"
	ASKED="firmware's query of QP $1"
}

# knob_exceeds KNOB NUMBER
knob_exceeds() {
	(($(model "$1") > $2))
}

is_listening() {
	[[ $(ss -Hltn) || $(rdma resource show cm_id) == *LISTEN* ]]
}

# start_server COMMAND...: each request to the target has a shell of its own, so
# all that is known of it is in /tmp/server.{pid,log,status}.
start_server() {
	rm -f /tmp/server.*
	{
		"$@" &
		echo $! >/tmp/server.pid
		wait $! && echo 0 >/tmp/server.status || echo $? >/tmp/server.status
	} &>/tmp/server.log &
	wait_until is_listening
}

stop_server() {
	[[ -s /tmp/server.status ]] || kill "$(</tmp/server.pid)"
	wait_until test -s /tmp/server.status
}

# expect_programmed USECS COUNT: the CQ of NVMe-oF's newest QP.
expect_programmed() {
	query_firmware "$(rdma -j resource show qp | jq 'map(.lqpn) | max')"
	expect cq_period="$1" cq_max_count="$2"
}
