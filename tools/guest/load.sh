# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In a guest: the load generator. tools/load/README.md lists its settings.

# load_open SETTING...: set a load up, and set LOAD to its file descriptor.
load_open() {
	[[ -d /sys/module/ib_dim_load ]] || modprobe ib_dim_load
	exec {LOAD}<>/sys/kernel/debug/ib_dim_load
	load_set "$@"
}

load_set() {
	echo "$*" >&"$LOAD"
}

# load_run [SETTING...]: run it and print its report; fail unless all went well.
load_run() {
	local report

	load_set "$@"
	read -r -d "" -u "$LOAD" report || true
	echo "$report"
	[[ $report == 'result ok '* ]]
}

load_close() {
	exec {LOAD}>&-
}

# load SETTING...: all of the above.
load() (
	load_open "$@" && load_run ""
)
