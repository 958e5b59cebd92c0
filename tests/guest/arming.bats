# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12 rt
# Holding completions on each kind of adapter, with nothing lost.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

ARMINGS=(event report count report_unarmed report_event)
CONTEXTS=(hardirq tasklet workqueue cq_lock)

# The gaps are about as long as a hold, so that requests land on both sides of its end.
@test arming/each_arming_in_each_event_context {
	local arming context poll

	holding_ib_dim usecs=100
	for arming in "${ARMINGS[@]}"; do
		for context in "${CONTEXTS[@]}"; do
			adapter_up sim0 "arming=$arming" "event_context=$context"
			for poll in softirq workqueue; do
				load_open dev=sim0 poll=$poll ring=4 depth=2 drain=0
				load_run count=100 shuffle=1 think=random think_usecs=200
				expect_rows 2 sim0/cq_stats 'timer-polls>0' 'events>0'
				load_close
			done
			adapter_down sim0
		done
	done
}

# Long chains are marked in parts, and a refused request must be named as the consumer's own.
@test arming/listening_with_each_arming {
	local arming poll

	modprobe ib_dim max_usecs=10000
	for arming in "${ARMINGS[@]}"; do
		adapter_up sim0 "arming=$arming"
		for poll in softirq workqueue; do
			load_open dev=sim0 poll=$poll depth=32 drain=0
			load_run count=1000 shuffle=1 bad_posts=1
			load_run count=300 depth=1 bad_posts=0
			expect_rows + sim0/cq_stats 'listens>0'
			load_close
		done
		adapter_down sim0
	done
}

@test arming/each_family {
	local family

	holding_ib_dim
	for family in connectx hermon neteffect hfi1; do
		adapter_up sim0 family=$family
		load_open dev=sim0 depth=4 mode=stream
		load_run count=100
		expect_rows 2 sim0/cq_stats comm=ib_dim_load 'timer-polls>0'
		load_close
		adapter_down sim0
	done
}
