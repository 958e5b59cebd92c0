# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Background jobs, one to a core, which end with the script. This file owns the
# trap on EXIT.

# start_job COMMAND...: as soon as a core is free.
start_job() {
	while (($(jobs -rp | wc -l) >= $(nproc))); do
		wait -n || true
	done
	# In a process group of its own, so that all of it can be stopped.
	set -m
	"$@" </dev/null &
	set +m
}

stop_jobs() {
	local job

	for job in $(jobs -rp); do
		kill -- "-$job" 2>/dev/null || true
	done
	wait
}

trap stop_jobs EXIT
