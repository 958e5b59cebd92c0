# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12
# A kernel consumer of NetEffect's raw-packet QPs.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

@test multicast/moderated_feed_loses_no_frame {
	holding_ib_dim
	adapter_up sim0 family=neteffect
	load_open dev=sim0 mode=multicast qps=2 depth=32 size=1024 shuffle=1
	load_run count=2000
	expect_rows 2 sim0/cq_stats 'timer-polls>0'
	expect_rows 4 sim0/qp_stats type=RAW_PACKET
	load_start sabotage=corrupt
	load_ends failed
}
