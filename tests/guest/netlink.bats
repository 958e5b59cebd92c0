# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.1
# The netlink family. Its numbers are written out, since they may never change.
# shellcheck source=tests/ibdim_lib.sh
. /src/tests/ibdim_lib.sh

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

DEV_GET=1 CQ_GET=2 QP_GET=3 EVENT_GET=4 DEV_SET=5 CQ_SET=6 DEV_RESET=7 CQ_RESET=8
NAME=2 CQN=3 CHECK_ONLY=4 POLICY=5 MAX_USECS=6 STALL_MSECS=10
DEBUGFS=/sys/kernel/debug/ib_dim

# Enough QPs that the dump has many parts.
@test netlink/32_bit_client_sees_what_debugfs_shows {
	sim_with_load qps=40
	same "ELF class" 1 "$(od -An -j4 -N1 -tu1 /src/out/bin/netlink-client-32 | tr -d ' ')"
	netlink-client-32 'do' $DEV_SET $NAME:s:sim0 $POLICY:u:3 $MAX_USECS:u:77
	grep -q 'policy fixed max-usecs 77' $DEBUGFS/sim0/dev_stats
	same devices "$(<$DEBUGFS/sim0/dev_stats)" "$(netlink-client-32 dump $DEV_GET)"
	same QPs "$(cut -d' ' -f1-16 $DEBUGFS/sim0/qp_stats)" \
		"$(netlink-client-32 dump $QP_GET | cut -d' ' -f1-16)"
	same "ibdim's QPs" 80 "$(ibdim qp show type RC | wc -l)"
	ibdim dev set sim0 policy off stall-msecs 600000
	same CQs "$(<$DEBUGFS/sim0/cq_stats)" "$(netlink-client-32 dump $CQ_GET $NAME:s:sim0)"
	same "ibdim's CQs" "$(<$DEBUGFS/sim0/cq_stats)" "$(ibdim -d cq)"
}

@test netlink/bad_requests_change_nothing {
	local before cqn direct pattern request

	sim_with_load
	cqn=$(ibdim -j cq | jq '.[0].cqn')
	load_open dev=sim0 poll=direct
	direct=$(ibdim -j cq | jq 'map(select(.unmanaged))[0].cqn')
	before=$(settings)
	while IFS='|' read -r pattern request; do
		# shellcheck disable=SC2086
		one_line_error 1 "$pattern" netlink-client $request
	done <<-EOF
		names no device|do $DEV_SET $POLICY:u:1
		names no CQ|do $CQ_RESET $NAME:s:sim0
		no such device|dump $QP_GET $NAME:s:sim
		out of range|do $DEV_SET $NAME:s:sim0 $POLICY:u:1 $MAX_USECS:u:10001
		out of range|do $DEV_SET $NAME:s:sim0 $STALL_MSECS:u:99
		out of range|do $CQ_SET $NAME:s:sim0 $CQN:u:$cqn $MAX_USECS:u:5 $POLICY:u:6
		unmanaged|do $CQ_SET $NAME:s:sim0 $CQN:u:$direct $POLICY:u:1
		Invalid argument: .|do $CQ_SET $NAME:s:sim0 $CQN:u:$cqn $STALL_MSECS:u:500
		Invalid argument: .|do $DEV_RESET $NAME:s:sim0 $POLICY:u:1
		Invalid argument: .|do $DEV_SET $NAME:s:sim0 $POLICY:u:1 99:u:1
		Invalid argument: .|do $DEV_SET $NAME:s:sim0 $POLICY:b:1
		Invalid argument: .|do $DEV_SET $NAME:r:sim0 $POLICY:u:1
		Invalid argument: .|dump $CQ_GET $CQN:u:1
		not supported|do $DEV_GET
	EOF
	netlink-client 'do' $DEV_SET $NAME:s:sim0 $POLICY:u:1 $CHECK_ONLY:r:
	same settings "$before" "$(settings)"
}

# outsider_is_confined COMMAND-PREFIX...
outsider_is_confined() {
	local command object

	for command in 'dev set sim0 policy off' 'dev reset sim0' 'cq set sim0 cqn 0 count 2' \
		'cq reset sim0 cqn 0' 'event show' monitor metrics; do
		# shellcheck disable=SC2086
		one_line_error 1 'permission denied' "$@" ibdim $command
	done
	one_line_error 1 'not permitted' "$@" netlink-client dump $EVENT_GET
	for object in cq qp; do
		same "$object keys that rdma lacks" '[]' "$({ "$@" ibdim -j $object && "$@" rdma -j res show $object; } |
			jq -sc 'map(map(keys) | add | unique) | .[0] - .[1] - ["dev", "port"]')"
	done
	[[ $("$@" ibdim -d dev) != *completions* ]]
}

@test netlink/outsiders_change_nothing_and_see_little {
	local group

	sim_with_load
	outsider_is_confined "${NOBODY[@]}"
	outsider_is_confined unshare --map-root-user --net
	expect_json 'all(.policy == "adaptive" and .count == 32)' cq

	group=$(genl ctrl get name ib_dim | grep -oP 'ID-\K0x\w+(?=\s+name: events)')
	one_line_error 1 'not permitted' "${NOBODY[@]}" netlink-client listen "$group"
	unshare --map-root-user --net netlink-client listen "$group" >/tmp/outsider &
	unshare --net netlink-client listen "$group" >/tmp/admin &
	wait_until test -s /tmp/outsider -a -s /tmp/admin
	start_a_stall
	wait_until grep -q 'event stall' /tmp/admin
	end_the_stall
	pkill -P "$BASHPID" netlink-client
	same "what the outsider heard" listening "$(</tmp/outsider)"
}

@test netlink/pids_follow_the_readers_namespace {
	local pid

	adapter_up rxe0
	modprobe ib_dim
	ibv_rc_pingpong -d rxe0 -g 1 >/dev/null &
	pid=$!
	wait_until json_holds 'length == 1' qp show pid "$pid"
	"${NOBODY[@]}" ibdim qp show pid "$pid" | grep -q 'comm ibv_rc_pingpong'
	[[ $("${NOBODY[@]}" netlink-client dump $QP_GET) != *pingpong* ]]
	unshare --pid --fork ibdim -j qp show type RC | jq -e 'map([.pid, .comm]) == [[null, null]]'
	kill "$pid"
	wait "$pid" || true
}

@test netlink/devices_follow_the_rdma_namespace_mode {
	adapter_up sim0
	modprobe ib_dim
	unshare --net ibdim dev set sim0 count 5

	# The mode can change only once every other namespace has gone.
	wait_until rdma system set netns exclusive
	defer wait_until rdma system set netns shared
	expect_json 'map([.dev, .count]) == [["sim0", 5]]' dev
	same "another namespace's devices" '[]' "$(unshare --net ibdim -j dev)"
	one_line_error 1 'no such device' unshare --net ibdim dev set sim0 policy off
	one_line_error 1 'no such device' unshare --net ibdim qp show dev sim0
}
