# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In a guest: fixtures for the tests of ibdim and netlink.

PATH+=:/src/out/bin
# shellcheck disable=SC2034
NOBODY=(setpriv --reuid 65534 --regid 65534 --clear-groups)
# shellcheck disable=SC2034
PROMTOOL=promtool

# sim_with_load [LOAD-SETTING...]: sim0 under ib_dim, with two CQs and an open load.
sim_with_load() {
	adapter_up sim0
	modprobe ib_dim
	load_open dev=sim0 "$@"
}

# json_holds JQ-EXPRESSION IBDIM-ARGUMENT...
json_holds() {
	ibdim -j "${@:2}" >/tmp/json && [[ $(jq "$1" /tmp/json) == true ]]
}

expect_json() {
	json_holds "$@" || fail "ibdim ${*:2}: not true that $1: $(</tmp/json)"
}

start_a_stall() {
	ibdim dev set sim0 stall-msecs 200
	echo all >"$HCASIM/sim0/stall"
	load_start count=1 patience_msecs=600000
	wait_until json_holds 'length == 1' qp show stalled
}

end_the_stall() {
	echo none >"$HCASIM/sim0/stall"
	load_ends ok
}

# Whether a generic netlink socket has joined a group, as ibdim joins nlctrl's last.
has_listener() {
	awk '$2 == 16 && $4 !~ /^0+$/ { found = 1 } END { exit !found }' /proc/net/netlink
}

settings() {
	ibdim -j -b - <<<$'dev show\ncq show' |
		jq -c 'map([.policy, ."max-usecs", .usecs, .count, .actuator, ."stall-msecs"])'
}
