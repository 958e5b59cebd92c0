# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In a guest: assertions and fixtures for tests.

# shellcheck source=tests/assert.sh
. /src/tests/assert.sh
# shellcheck source=tools/guest/fabric.sh
. /src/tools/guest/fabric.sh
# shellcheck source=tests/stats.sh
. /src/tests/stats.sh
# shellcheck source=tests/traffic.sh
. /src/tests/traffic.sh

# refused PATTERN COMMAND...: it must fail, and its output or the kernel's
# new messages must match the extended regular expression.
refused() {
	local pattern=$1 said
	shift

	dmesg -C
	! said=$("$@" 2>&1) || fail "accepted: $*"
	said+=$'\n'$(dmesg)
	[[ $said =~ $pattern ]] || fail "$* said '$said', not '$pattern'"
}

# nvme_up ADAPTER [SETTING=VALUE...]: a connected disk that stores its data.
nvme_up() {
	adapter_up "$@"
	target_up memory_backed=1
	host_connect nr_io_queues="$(nproc)" reconnect_delay=1
	# Without this, a reset fails the I/O that it interrupts.
	echo 255 >/sys/module/nvme_core/parameters/max_retries
}

nvme_down() {
	host_disconnect
	target_down
	adapter_down "$1"
}

# What "rdma dev set" switches.
moderation_switch() {
	rdma -d dev show "$1" | grep -oP 'adaptive-moderation \K\w+'
}

# expect_moderated ADAPTER OWNER...: each one's QPs have had their completions held.
expect_moderated() {
	local owner cqn held

	for owner in "${@:2}"; do
		held=0
		for cqn in $(values recv-cqn "$1/qp_stats" "comm=$owner"); do
			! has_rows 1 "$1/cq_stats" "cqn=$cqn" 'timer-polls>0' || held=1
		done
		((held)) || expect_rows + "$1/cq_stats" "comm=$owner" 'timer-polls>0'
	done
}

qperf_answers() {
	qperf 127.0.0.1 conf >/dev/null
}

# verified_io [FIO-OPTION...]: write, read back and compare.
verified_io() {
	fio --name=verify --filename="$DISK" --direct=1 --ioengine=io_uring --rw=randwrite \
		--bsrange=4k-64k --size=8m --iodepth=32 --verify=crc32c --verify_fatal=1 \
		--verify_state_save=0 --aux-path=/tmp --eta=never --output="/tmp/fio.$BASHPID" "$@"
}
