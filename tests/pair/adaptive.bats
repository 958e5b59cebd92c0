# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12-pair
# What the default policy does between two hosts, in counts. make bench has the speeds.

# shellcheck source=tests/pair/setup.sh
. /src/tests/pair/setup.sh

REQUESTS=1500

connect_closely() {
	on_target target_up
	host_connect keep_alive_tmo=3600
	set_attributes /sys/block/nvme*c*/queue scheduler=none
	on_both model latency_ns=3000
}

# run_requests FIO-OPTION...: set EVENTS and TARGET_EVENTS, the adapters' for 100 requests.
run_requests() {
	local before target_before

	before=$(model cq_events) target_before=$(on_target model cq_events)
	fio --name=load --filename="$DISK" --direct=1 --ioengine=io_uring --rw=randread \
		--number_ios="$REQUESTS" --output=/dev/null "$@"
	EVENTS=$((($(model cq_events) - before) * 100 / REQUESTS))
	TARGET_EVENTS=$((($(on_target model cq_events) - target_before) * 100 / REQUESTS))
}

@test pair_adaptive/both_ends_spare_events_at_any_depth {
	connect_closely
	run_requests --iodepth=1
	check "stock events" "$EVENTS >= 190 && $TARGET_EVENTS >= 190"

	on_both modprobe ib_dim
	run_requests --iodepth=1
	check "events at depth 1" "$EVENTS <= 110 && $TARGET_EVENTS <= 110"
	at_both expect_rows 0 mlx5_0/cq_stats 'timer-polls>15'
	REQUESTS=4000 run_requests --iodepth=64
	check "events at depth 64" "$EVENTS <= 15 && $TARGET_EVENTS <= 25"
}

@test pair_adaptive/an_io_uring_worker_is_no_waiter {
	connect_closely
	on_both modprobe ib_dim
	REQUESTS=4000 run_requests --iodepth=64 --force_async=500
	check "events at depth 64" "$EVENTS <= 15"
}

@test pair_adaptive/a_stock_peer_is_not_kept_waiting {
	local end

	connect_closely
	for end in at_initiator at_target; do
		$end modprobe ib_dim
		run_requests --iodepth=1
		check "events with ib_dim $end" "$EVENTS >= 190 && $TARGET_EVENTS >= 190"
		$end expect_rows + mlx5_0/cq_stats 'listens>0'
		$end expect_rows 0 mlx5_0/cq_stats 'timer-polls>15'
		$end rmmod ib_dim_connectx ib_dim
	done
}

@test pair_adaptive/listening_stops_where_it_does_no_good {
	connect_closely
	on_both modprobe ib_dim
	on_both model ignore_solicited=1
	run_requests --iodepth=1
	at_both expect_rows 0 mlx5_0/cq_stats 'listens>100'
	at_both expect_rows + mlx5_0/cq_stats 'listens>0'
}

# The target fetches the data with an RDMA read, whose completion nobody marks.
@test pair_adaptive/an_rdma_read_is_not_listened_past {
	connect_closely
	on_both modprobe ib_dim
	run_requests --iodepth=1
	on_target ibdim dev reset mlx5_0
	run_requests --iodepth=1 --rw=randwrite --bs=16k
	at_target expect_rows 0 mlx5_0/cq_stats 'timer-polls>15'
	at_target expect_rows + mlx5_0/cq_stats "completions>$((2 * REQUESTS))"
}
