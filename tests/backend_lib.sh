# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In a guest: fixtures for the tests of the back ends.

# shellcheck source=tests/probe/probe.sh
. /src/tests/probe/probe.sh

VIEWS=/sys/kernel/debug/ib_dim/sim0

# view FILE [PATTERN]: keep the first line that matches, for "expect".
view() {
	local words

	ASKED="$*"
	read -ra words < <(grep -E -- "${2:-.}" "$VIEWS/$1") || fail "no line in $ASKED"
	remember "${words[@]}"
}

view_qp() {
	view qp_stats " lqpn $1 "
}

served_by() {
	grep -q " backend $1 " "$VIEWS/dev_stats"
}

# family_up FAMILY [SETTING=VALUE...]: sim0, the probe, and ib_dim with its back end.
family_up() {
	sim_up family="$1" "${@:2}"
	modprobe ib_dim
	wait_until served_by "$1"
}

# A load that lasts until end_load, which fails if it lost or damaged anything.
start_load() {
	load_open dev=sim0 depth=16
	load_start
	wait_until grep -q 'comm ib_dim_load .* completions [1-9]' "$VIEWS/cq_stats"
}

end_load() {
	load_stop
	load_close
}
