# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.1
# iproute2's "rdma dev set", on a device that ib_dim manages.
# shellcheck source=tests/ibdim_lib.sh
. /src/tests/ibdim_lib.sh

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

@test rdma_tool/switch_acts_on_live_cqs {
	sim_with_load depth=8
	ibdim dev set sim0 policy fixed actuator software
	same switch on "$(moderation_switch sim0)"

	rdma dev set sim0 adaptive-moderation off
	wait_until json_holds 'all(.policy == "off")' cq
	ibdim dev reset sim0
	load_run count=100
	expect_json '.[0] | ."adaptive-moderation" == "off" and .policy == "fixed" and
		.completions > 0 and ."held-usecs" == 0' dev

	rdma dev set sim0 adaptive-moderation on
	wait_until json_holds 'all(.policy == "fixed")' cq
	load_run count=100
	expect_json '.[0]."held-usecs" > 0' dev
}

@test rdma_tool/unloading_restores_the_switch {
	adapter_up sim0 use_cq_dim=0
	adapter_up sim1 use_cq_dim=1
	modprobe ib_dim
	load_open dev=sim0 depth=32
	rdma dev set sim1 adaptive-moderation off
	rmmod ib_dim
	same "found off" off "$(moderation_switch sim0)"
	same "found on" on "$(moderation_switch sim1)"

	# These CQs were made while the switch was on, which asks ib_core for a DIM.
	load_run count=2000
	same "CQs that DIM never programmed" 2 "$(grep -c 'modify_calls 0' /sys/kernel/debug/hcasim/sim0/cqs)"
}

@test rdma_tool/a_rename_keeps_settings_and_moves_debugfs {
	sim_with_load
	ibdim dev set sim0 max-usecs 33
	rdma dev set sim0 name renamed
	same debugfs renamed "$(ls /sys/kernel/debug/ib_dim)"
	grep -q '^dev renamed .*max-usecs 33' /sys/kernel/debug/ib_dim/renamed/cq_stats
	expect_json '.[0]."max-usecs" == 33' dev show renamed
	one_line_error 1 'no such device' ibdim dev show sim0
}

@test rdma_tool/loading_keeps_an_admins_off {
	adapter_up sim0 family=connectx
	rdma dev set sim0 adaptive-moderation off
	holding_ib_dim
	same switch off "$(moderation_switch sim0)"
	load_open dev=sim0 depth=4
	load_run count=20
	expect_rows 2 sim0/cq_stats policy=off held-usecs=0

	rdma dev set sim0 adaptive-moderation on
	await_rows 2 sim0/cq_stats policy=fixed
}

there_and_back() {
	rdma dev set "$1" netns away
	nsenter --net=/run/netns/away rdma dev set "$1" netns home
}

@test rdma_tool/a_move_between_namespaces_keeps_settings {
	wait_until rdma system set netns exclusive
	ip netns add away
	ip netns attach home $$
	adapter_up sim0
	modprobe ib_dim
	ibdim dev set sim0 policy off max-usecs 33
	there_and_back sim0
	expect_rows 1 sim0/dev_stats policy=off max-usecs=33 adaptive-moderation=on

	rdma dev set sim0 adaptive-moderation off
	there_and_back sim0
	expect_rows 1 sim0/dev_stats policy=off adaptive-moderation=off

	# Another device of the same name inherits nothing.
	set_attributes "$HCASIM/sim0" power=0 power=1
	expect_rows 1 sim0/dev_stats policy=adaptive max-usecs=200 adaptive-moderation=on
	ip -all netns delete
	wait_until rdma system set netns shared
}
