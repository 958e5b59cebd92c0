# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What happens around every test, in a guest or on the host.

# shellcheck source=tests/assert.sh
. "${BASH_SOURCE[0]%/*}/assert.sh"

begin_test() {
	# bats traces every command, which makes a fixture 40 times slower. With +T
	# it traces only the test's own lines, of which the last is then the one to blame.
	set -u -o pipefail +T
	# shellcheck disable=SC2034
	BATS_DEBUG_LAST_STACK_TRACE_IS_VALID=1
	shopt -s inherit_errexit
	DEFERRED=()
}

# defer COMMAND...: run it when the test ends, however it ends, and before any
# that was deferred earlier.
defer() {
	DEFERRED=("${*@Q}" "${DEFERRED[@]}")
}

# bats would wait for them. They are those that inherited this test's log.
kill_background_processes() {
	local log pid

	for log in /proc/[0-9]*/fd/4; do
		pid=${log#/proc/} pid=${pid%%/*}
		[[ $pid == "$$" || ! $log -ef /proc/$$/fd/1 ]] || kill -KILL "$pid" 2>/dev/null || true
	done
}

# In teardown, bats turns errexit off.
end_test() {
	local command status=0

	kill_background_processes
	for command in "${DEFERRED[@]}"; do
		eval "$command" || status=1
	done
	return $status
}
