# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: rt
# Where spinlocks sleep.

# shellcheck source=tests/probe/probe.sh
. /src/tests/probe/probe.sh
# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

# Enough that some still sleep after each grace period has waited for one that runs.
POSTERS=36
STALL_SUPPRESS=/sys/module/rcupdate/parameters/rcu_cpu_stall_suppress

# One that returned into an unloaded module would crash the guest.
@test preempt_rt/unloading_waits_for_sleeping_posters {
	local i

	modprobe ib_dim
	sim_up linger_msecs=150
	open_pair
	for ((i = 0; i < POSTERS; i++)); do
		probe send unlocked=1 op="$WRITE" len=0 &
	done
	await_rows 1 sim0/qps "sq_posted=$POSTERS"
	# The wait is meant to be long.
	echo 1 >$STALL_SUPPRESS
	rmmod ib_dim
	echo 0 >$STALL_SUPPRESS
	! grep -s hcasim_post_send /proc/[0-9]*/stack || fail "unloaded under a poster"
	wait
}
