# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12-pair
# Unmodified programs between the two hosts, through rdma-core's mlx5 provider.

# shellcheck source=tests/pair/setup.sh
. /src/tests/pair/setup.sh

PINGPONG=(--gid-idx=1 --events --chk --iters=20)

# serve COMMAND...: at the target, until it ends or the test does.
serve() {
	at_target start_server "$@"
	defer at_target stop_server
}

# Print what it said, and fail if it did.
server_result() {
	on_target wait_until test -s /tmp/server.status
	on_target cat /tmp/server.log
	on_target grep -qx 0 /tmp/server.status
}

# serve_and_call COMMAND...: as a server, and then as its client.
serve_and_call() {
	serve "$@"
	"$@" "$ADDRESS" | tee /tmp/client.log
	server_result | tee /tmp/server.log
}

@test pair_programs/pingpongs {
	local program

	for program in 'rc --size=10000' 'uc --size=10000' 'ud --size=1000' 'srq --num-qp=4'; do
		# shellcheck disable=SC2086
		serve_and_call "ibv_${program% *}_pingpong" "${PINGPONG[@]}" ${program#* }
		grep '^20 iters' /tmp/client.log
		! grep 'invalid data' /tmp/server.log || fail "$program damaged its data"
	done
}

@test pair_programs/rping {
	serve rping -s -a "$ADDRESS" -V -C 10 -S 5000
	same "pings" 10 "$(rping -c -a "$ADDRESS" -vV -C 10 -S 5000 | grep -c '^ping data')"
	server_result
}

@test pair_programs/perftest {
	serve_and_call ib_read_bw --rdma_cm --events --CPU-freq --size=300000 --iters=5
	grep -E '^ 300000 +5 ' /tmp/client.log
}

# The ver_ tests compare each result with what it should be.
@test pair_programs/qperf_and_atomics {
	serve qperf
	qperf "$ADDRESS" --use_cm 1 --time 1 rc_rdma_write_lat ver_rc_{compare_swap,fetch_add} quit |
		tee /tmp/client.log
	server_result
	same "tests with a result" 3 "$(grep -cE '^ +(latency|msg_rate) += +[0-9.]*[1-9]' /tmp/client.log)"
}

@test pair_programs/tcp_with_segmentation {
	local event=/sys/kernel/tracing/events/net/net_dev_start_xmit file=/usr/bin/bash

	set_attributes $event 'filter=gso_segs > 1' enable=1
	defer set_attributes $event enable=0
	serve /busybox nc -l -p 5000 -e sh -c "head -c $(stat -c %s $file) | cksum"
	same "the checksum" "$(cksum <$file)" "$(/busybox nc "$ADDRESS" 5000 <$file)"
	server_result
	grep -m1 "dev=$NETDEV" /sys/kernel/tracing/trace
}

@test pair_programs/port_mtu_mismatch {
	local before

	on_target ip link set "$NETDEV" mtu 1500
	defer on_target ip link set "$NETDEV" mtu 4200
	before=$(on_target model oversize_frames)
	serve ibv_rc_pingpong "${PINGPONG[@]}" --mtu=4096
	refused 'transport retry counter exceeded' ibv_rc_pingpong "${PINGPONG[@]}" --mtu=4096 "$ADDRESS"
	same "attempts" $((before + 8)) "$(on_target model oversize_frames)"
}

@test pair_programs/path_mtu_mismatch {
	serve ibv_rc_pingpong "${PINGPONG[@]}" --mtu=1024
	refused 'remote invalid request' ibv_rc_pingpong "${PINGPONG[@]}" --mtu=2048 "$ADDRESS"
	refused 'Failed status' server_result
}
