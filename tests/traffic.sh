# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In a guest: checked traffic that runs in the background of a test.

# shellcheck source=tools/guest/load.sh
. /src/tools/guest/load.sh

# holding_ib_dim [PARAMETER...]: load ib_dim so that it holds after every poll.
holding_ib_dim() {
	modprobe ib_dim policy=fixed actuator=software usecs=1000 max_usecs=1000 "$@"
}

# load_start [SETTING...]: run the open load; its report will be in $REPORT.
load_start() {
	REPORT=/tmp/report.$LOAD
	load_set "$@"
	cat <&"$LOAD" >"$REPORT" &
	LOAD_PID=$!
}

# load_ends RESULT
load_ends() {
	wait "$LOAD_PID"
	expect_rows 1 "$REPORT" "result=$1"
}

load_stop() {
	load_set stop=1
	load_ends ok
	expect_rows 1 "$REPORT" 'operations>0'
}

# fio_start [FIO-OPTION...]: write and verify $DISK until fio_stop.
fio_start() {
	rm -f /tmp/fio.stop
	verified_io --time_based --runtime=1d --verify_backlog=64 --trigger-file=/tmp/fio.stop "$@" &
	FIO_PID=$!
	await_disk_io
}

fio_stop() {
	touch /tmp/fio.stop
	wait "$FIO_PID"
}

# At the target, since 6.1 keeps no count for a multipath disk.
disk_writes() {
	read -r _ _ _ _ WRITES _ </sys/block/nullb0/stat
}

disk_writes_exceed() {
	disk_writes
	((WRITES > $1))
}

# Long enough for fio to have read some of it back.
await_disk_io() {
	disk_writes
	wait_until disk_writes_exceed $((WRITES + 128))
}

# A lost completion would end in a timeout, which fio would survive. But when a
# busy host stops a CPU for half a second, rxe resends, and that can break its
# connection with no ib_dim loaded.
expect_no_reconnect() {
	local signs='timeout|error recovery|Reconnecting'

	! grep -sqvx 0 /sys/class/infiniband/rxe*/ports/1/hw_counters/completer_retry_err ||
		signs=timeout
	! dmesg | grep -E "nvme.*($signs)" || fail "the controller was reset"
}
