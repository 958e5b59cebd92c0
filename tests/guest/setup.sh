# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each test in a guest starts with no adapter and none of the project's modules.

# shellcheck source=tests/setup.sh
. /src/tests/setup.sh
# shellcheck source=tests/lib.sh
. /src/tests/lib.sh

# Those since the last call. Unlike dmesg's, they cannot be cleared.
new_kernel_messages() {
	dd iflag=nonblock bs=8k <&"$KMSG" 2>/dev/null || true
}

# The watchdog must not hide a lost wake-up, so any other test fails if it finds one.
expect_recoveries() {
	touch "$BATS_TEST_TMPDIR/recoveries-expected"
}

check_for_recoveries() {
	new_kernel_messages >/tmp/messages
	[[ -e $BATS_TEST_TMPDIR/recoveries-expected ]] || ! grep "event was lost" /tmp/messages
}

# An open load or view pins its module.
close_kernel_files() {
	local fd

	# shellcheck disable=SC2044
	for fd in $(find /proc/$$/fd -lname '/sys/*' -printf '%f\n' 2>/dev/null); do
		exec {fd}>&-
	done
}

# Undo whatever a test set up, so that the next one, and the leak scan, start clean.
reset_guest() {
	local device module

	host_disconnect || return
	for device in "$HCASIM"/*/ /sys/class/infiniband/{rxe,siw}*; do
		[[ ! -e $device ]] || adapter_down "$(basename "$device")" || return
	done
	# After the adapters, which take its listener along. Otherwise lockdep may
	# mistake that for a connection, whose handler can take nvmet's own lock.
	[[ ! -d $NULLB ]] || target_down || return
	# Only now can a killed process that was waiting for I/O end.
	wait
	# The newest module is listed first, so users go before what they use.
	# shellcheck disable=SC2013
	for module in $(grep -oE '^(ib_dim|hcasim)\w*' /proc/modules); do
		rmmod "$module" || return
	done
}

setup() {
	begin_test
	echo "<4>test $BATS_TEST_DESCRIPTION" >/dev/kmsg
	dmesg -C
	exec {KMSG}</dev/kmsg
	new_kernel_messages >/dev/null
}

teardown() {
	local status=0

	close_kernel_files
	end_test || status=1
	"${RESET_AFTER_TEST:-reset_guest}" || status=1
	check_for_recoveries || status=1
	# bats shows this only if the test failed.
	dmesg | tail -n 10
	return $status
}
