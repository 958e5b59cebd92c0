# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12
# The ibdim command, against the real module.
# shellcheck source=tests/ibdim_lib.sh
. /src/tests/ibdim_lib.sh

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

@test ibdim/missing_module_and_device {
	one_line_error 1 'module is not loaded' ibdim dev show
	[[ ! -e /sys/module/ib_dim ]] || fail "asking loaded the module"
	modprobe ib_dim
	same "no devices" '[]' "$(ibdim -j qp show)"
	one_line_error 1 'dev nope: no such device' ibdim -j cq show dev nope
	one_line_error 1 'dev nope: no such device' ibdim dev set nope policy off
	one_line_error 1 'dev nope: no such device' ibdim monitor dev nope
}

@test ibdim/show_filters {
	local cqn lqpn

	sim_with_load qps=3
	adapter_up rxe0
	expect_json '[.[].dev] == ["sim0", "rxe0"] and all(.backend | type == "string")' dev
	expect_json 'length == 1 and .[0].dev == "rxe0"' -p dev show rxe0
	expect_json 'any(.dev == "rxe0" and .type == "GSI" and .rqpn == null)' qp show
	same "the QPs that rdma lists" "$(rdma -j res show qp link sim0 | jq -c 'map(.lqpn)')" \
		"$(ibdim -j qp show dev sim0 | jq -c 'map(.lqpn)')"

	read -r lqpn cqn < <(ibdim -j qp show type rc | jq -r '.[0] | "\(.lqpn) \(."send-cqn")"')
	expect_json "map(.lqpn) == [$lqpn]" qp show dev sim0 lqpn "$lqpn"
	expect_json "length == 3 and all(.\"send-cqn\" == $cqn)" qp show dev sim0 cqn "$cqn"
	expect_json "map(.cqn) == [$cqn]" cq show dev sim0 cqn "$cqn"
	expect_json '. == []' qp show stalled
	[[ $(ibdim qp show) != *sq-posted* && $(ibdim -d qp show) == *sq-posted* ]]
	same completion 'sim0 rxe0' "$(completions ibdim qp show dev '')"
}

@test ibdim/names_stay_text {
	local name=$'a"b\\c \e[2J\n\xc3\xa9' program=$'/tmp/x"\\ \e\xff\xc2\x9b' output pid

	adapter_up rxe0
	modprobe ib_dim
	ln -sf /usr/bin/ibv_rc_pingpong "$program"
	"$program" -d rxe0 -g 1 >/dev/null &
	pid=$!
	wait_until json_holds 'length == 1' qp show pid "$pid"
	rdma dev set rxe0 name "$name"

	expect_json '.[0].dev == "a\"b\\c \u001b[2J\n\u00e9"' dev show "$name"
	expect_json '.[0].comm == "x\"\\ \u001b\ufffd\ufffd"' cq show pid "$pid"
	same text 'dev a\042b\134c\040\033[2J\012\303\251' "$(ibdim dev | cut -d' ' -f1,2)"
	output=$(ibdim qp && ibdim && ibdim top frames 1 interval-msecs 100)
	[[ $output != *$'\e'* ]] || fail "an escape reached the terminal"
	ibdim -d metrics | "$PROMTOOL" check metrics
	same completion '' "$(completions ibdim dev show '')"
	rdma dev set "$name" name rxe0
	kill "$pid"
	wait "$pid" || true
}

@test ibdim/settings_act_on_live_cqs {
	local cqn

	sim_with_load depth=8
	ibdim dev set sim0 policy fixed usecs 300 max-usecs 100 count 9 actuator software
	expect_json 'all(.policy == "fixed" and ."hold-usecs" == 100 and .count == 9)' cq
	load_run count=200
	expect_json 'all(."timer-polls" + ."post-polls" > 0)' cq

	cqn=$(ibdim -j cq | jq '.[0].cqn')
	ibdim cq set dev sim0 cqn "$cqn" policy off
	ibdim dev set sim0 max-usecs 1000
	ibdim dev reset sim0
	load_run count=200
	expect_json 'map([.policy, ."hold-usecs", ."held-usecs" > 0]) ==
		[["off", 0, false], ["fixed", 300, true]]' cq

	ibdim cq set dev sim0 cqn "$cqn" policy inherit
	ibdim dev set sim0 max-usecs inherit actuator auto
	expect_json 'all(.policy == "fixed" and ."max-usecs" == 200)' cq
	wait_until grep -q 'count 9 usecs 200' /sys/kernel/debug/hcasim/sim0/cqs
	one_line_error 1 'dev sim0 cqn 999: no such CQ' ibdim cq set dev sim0 cqn 999 policy off
}

@test ibdim/counters_reset_and_totals_last {
	local cqn before

	sim_with_load
	load_run count=100
	cqn=$(ibdim -j cq | jq '.[0].cqn')
	before=$(ibdim -j cq | jq 'map(.completions) | add')
	check "completions" "before >= 200"
	ibdim cq reset dev sim0 cqn "$cqn"
	expect_json 'map(.completions > 0) == [false, true]' cq
	expect_json ".[0].completions == $before" dev
	load_close
	expect_json ".[0].completions >= $before and .[0].\"managed-cqs\" == 0" dev
	ibdim dev reset sim0
	expect_json '.[0].completions == 0 and .[0].events == 0' dev
}

@test ibdim/a_file_applies_whole_or_not_at_all {
	local bad

	sim_with_load
	for bad in 'dev set nope policy off' 'cq set sim0 cqn 999 count 2' 'qp show dev nope' 'dev set'; do
		one_line_error 1 '^ibdim: -: line 3: ' ibdim -b - <<<$'dev set sim0 policy off\n\n'"$bad"
	done
	expect_json '.[0].policy == "adaptive"' dev

	printf '\xef\xbb\xbf# é\r\n\r\n\tDEV  Set\tsim0 Policy FIXED # "why"\r\ndev set sim0 usecs 07\r\ndev' |
		ibdim -j -b - | jq -e '.[0].policy == "fixed" and .[0].usecs == 7'
}

@test ibdim/apply_skips_absent_devices {
	sim_with_load
	ibdim apply
	mkdir -p /etc/rdma
	printf '%s\n' 'dev set gone policy off' 'dev set sim0 count 3' >/etc/rdma/ibdim.conf
	ibdim apply dev other
	expect_json '.[0].count != 3' dev
	[[ $(ibdim apply 2>&1) == *'line 1: skipped'* ]]
	expect_json '.[0].count == 3' dev

	printf '%s\n' 'dev set sim0 count 4' 'cq set sim0 cqn 0 count 4' >/etc/rdma/ibdim.conf
	one_line_error 1 "line 2: only 'dev set'" ibdim apply
	expect_json '.[0].count == 3' dev
	rm /etc/rdma/ibdim.conf
}

@test ibdim/summary_and_top {
	sim_with_load depth=16
	[[ $(ibdim) == 'sim0: inactive'*'2 CQs: idle'* ]]
	load_start
	ibdim dev set sim0 policy fixed actuator software usecs 200
	expect_json '.[0].verdict == "holding" and .[0].cqs.holding == 2'
	expect_json 'length == 3 and all(."completions-per-sec" > 0 and .batch > 1) and
		.[1]."completions-per-sec" >= .[2]."completions-per-sec"' top frames 1 interval-msecs 300
	same frames 2 "$(ibdim top frames 2 interval-msecs 100 | grep -c HOLD-USECS)"
	rdma dev set sim0 adaptive-moderation off
	[[ $(ibdim) == 'sim0: inactive'*'adaptive-moderation is off'* ]]
	load_stop
}

@test ibdim/a_stall_reaches_every_view {
	local monitor metric

	sim_with_load
	ibdim -j monitor >/tmp/events 2>/tmp/monitor.err {LOAD}>&- &
	monitor=$!
	wait_until has_listener
	start_a_stall
	wait_until test -s /tmp/events
	jq -e '.event == "stall" and .stalled == "no-response"' /tmp/events
	same recorder "$(head -1 /tmp/events)" "$(ibdim -j event show | jq -c '.[0]')"
	expect_json "map(.lqpn) == [$(jq .lqpn /tmp/events)]" qp show stalled
	[[ $(ibdim top frames 1 interval-msecs 100) == *no-response* && $(ibdim) == *'1 QP stalled'* ]]

	ibdim metrics >/tmp/metrics
	"$PROMTOOL" check metrics </tmp/metrics
	grep -qx 'ib_dim_device_max_hold_seconds{dev="sim0"} 0.000200' /tmp/metrics
	for metric in ib_dim_qp_stalled $(grep -o 'ib_dim_\w*' /src/packaging/alerts.yml); do
		grep -q "^$metric{dev=\"sim0\"" /tmp/metrics || fail "no metric $metric"
	done

	end_the_stall
	load_close
	rmmod ib_dim_load
	ibdim top interval-msecs 100 >/tmp/top 2>/tmp/top.err &
	wait_until test -s /tmp/top
	# Each of top's requests pins the module for a moment.
	wait_until rmmod ib_dim
	! wait "$monitor" || fail "monitor outlived the module"
	grep -q 'module was unloaded' /tmp/monitor.err
	wait_until test -s /tmp/top.err
	same "top's last words" 'ibdim: the ib_dim module was unloaded' "$(</tmp/top.err)"
}

@test ibdim/a_user_is_not_told_that_nothing_is_stalled {
	sim_with_load
	start_a_stall
	one_line_error 1 'permission denied' "${NOBODY[@]}" ibdim qp show stalled
	one_line_error 1 'permission denied' "${NOBODY[@]}" ibdim qp show cqn 0
	same "QPs that it may list" 2 "$("${NOBODY[@]}" ibdim qp show type RC | wc -l)"
	end_the_stall
}
