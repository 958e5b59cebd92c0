# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12-counted 6.1-counted
# What the default policy does to NVMe-oF, in counts. make bench has the speeds.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

read_io() {
	fio --name=read --filename="$DISK" --direct=1 --ioengine=io_uring --rw=randread \
		--output=/dev/null "$@"
}

HOLD_TRACE=/sys/kernel/tracing

# The counters would include the timers that end listening.
count_holds() {
	set_attributes $HOLD_TRACE trace= events/ib_dim/ib_dim_hold/enable=1
}

holds() {
	grep -c ib_dim_hold: $HOLD_TRACE/trace || true
}

fabric_up() {
	adapter_up sim0 "$@"
	target_up
	host_connect
}

# Starts no program while it watches, since that would take the load's one CPU.
is_batched() {
	local stats=/sys/kernel/debug/ib_dim/sim0/cq_stats events completions

	pause 0.1
	echo "$(<$stats)" >/tmp/before
	pause 0.03
	echo "$(<$stats)" >/tmp/after
	events=$(($(total events /tmp/after) - $(total events /tmp/before)))
	completions=$(($(total completions /tmp/after) - $(total completions /tmp/before)))
	echo "$events events for $completions completions"
	((completions > 2000 && events * 10 < completions))
}

# By then the load has fallen into a lockstep, with one or two requests in flight.
@test adaptive/deep_load_that_was_running_already_is_batched {
	local tries=0

	fabric_up use_cq_dim=1
	# Fetch its files now: fio would run, at great cost, while the guest waits for them.
	modprobe ib_dim
	rmmod ib_dim
	read_io --iodepth=64 --time_based --runtime=60 &
	await_growth 2000 events sim0/cqs
	modprobe ib_dim
	# The test's own work can spoil a run, and so bring a pause.
	until is_batched; do
		((++tries < 12)) || fail "it stayed unmoderated"
	done
	expect_rows 1 sim0/cq_stats comm=nvme_rdma 'held-usecs>5000'
	expect_rows 1 sim0/cq_stats comm=nvmet_rdma 'listens>0'
}

# with_each_scheduler COMMAND: on 6.1, mq-deadline leaves the posting to a worker.
with_each_scheduler() {
	local scheduler

	for scheduler in none mq-deadline; do
		set_attributes /sys/block/nvme*c*/queue scheduler=$scheduler
		modprobe ib_dim
		count_holds
		"$1"
		rmmod ib_dim
	done
}

depth_1_alone_and_beside_a_hog() {
	read_io --iodepth=1 --number_ios=1000
	read_io --iodepth=1 --time_based --runtime=50ms --name=hog --ioengine=cpuio --cpuload=100 \
		--time_based --runtime=50ms
	expect_rows 2 sim0/cq_stats 'completions>2000'
	expect_rows 2 sim0/cq_stats 'listens>1000'
	check "holds, which are the policy's trials" "$(holds) <= 20"
}

@test adaptive/depth_1_is_listened_for_and_hardly_held {
	fabric_up link_latency_ns=10000
	with_each_scheduler depth_1_alone_and_beside_a_hog
}

@test adaptive/holds_stop_when_the_load_drops {
	local before

	fabric_up link_latency_ns=10000
	set_attributes /sys/block/nvme*c*/queue scheduler=none
	modprobe ib_dim
	count_holds
	read_io --iodepth=64 --number_ios=2000
	before=$(holds)
	check "holds under deep load" "$before > 50"
	read_io --iodepth=1 --number_ios=100
	check "holds at depth 1, both ends together" "$(holds) - $before <= 3"
}

DEEP=(--iodepth=64 --time_based --runtime=100ms)

# beside_a_deep_job FIO-OPTION...: the deep job is held alone, and not beside the other.
beside_a_deep_job() {
	read_io "${DEEP[@]}"
	check "holds of the deep job alone" "$(holds) > 50"
	count_holds
	read_io "${DEEP[@]}" --name=other --filename="$DISK" --direct=1 --ioengine=io_uring \
		--rw=randread --time_based --runtime=100ms "$@"
	check "holds in $(total completions sim0/cq_stats) completions" "$(holds) < 20"
}

@test adaptive/depth_1_job_in_a_deep_jobs_queue_is_spared {
	fabric_up
	set_attributes /sys/block/nvme*c*/queue scheduler=none
	modprobe ib_dim
	count_holds
	beside_a_deep_job --iodepth=1
}

@test adaptive/real_time_priority_is_never_held {
	fabric_up
	set_attributes /sys/block/nvme*c*/queue scheduler=none
	modprobe ib_dim
	count_holds
	read_io "${DEEP[@]}" --prioclass=1
	expect_rows 1 sim0/cq_stats comm=nvme_rdma held-usecs=0 listens=0 'completions>2000'
	read_io "${DEEP[@]}" --prioclass=2 --startdelay=300ms
	check "holds at an ordinary priority" "$(holds) > 50"
}

# 256 requests in flight for 4 ms each: the CPU is mostly idle, so nothing can raise throughput.
@test adaptive/the_budget_is_spent_on_a_long_link_and_no_more {
	local bare_ns

	adapter_up sim0 link_latency_ns=2000000
	load_open dev=sim0 depth=256 think=fixed think_usecs=20
	load_run count=3000 >/tmp/report
	bare_ns=$(values p50-ns /tmp/report)

	modprobe ib_dim latency_budget=0
	load_run count=3000
	expect_rows 2 sim0/cq_stats latency-budget=0 listens=0
	ibdim dev reset sim0
	ibdim dev set sim0 latency-budget 3
	load_run count=3000 >/tmp/report
	expect_rows 1 sim0/cq_stats latency-budget=3 'held-usecs>30000'
	check "the median" "100 * $(values p50-ns /tmp/report) <= 103 * $bare_ns"
}

# The client's CQ is switched off, so it marks nothing.
@test adaptive/a_peer_that_does_not_mark_waits_seldom_and_within_the_limit {
	local bare_ns client

	adapter_up sim0 link_latency_ns=10000
	load_open dev=sim0
	load_run count=3000 >/tmp/report
	bare_ns=$(values p99-ns /tmp/report)
	modprobe ib_dim
	client=$(values cqn sim0/cq_stats comm=ib_dim_load | sed -n 1p)
	ibdim cq set dev sim0 cqn "$client" policy off
	load_run count=3000 >/tmp/report
	expect_rows 1 sim0/cq_stats policy=adaptive comm=ib_dim_load 'listens>0' 'timer-polls>0'
	expect_rows 0 sim0/cq_stats 'listens>10'
	check "p99" "100 * $(values p99-ns /tmp/report) <= 110 * $bare_ns"
	expect_rows 0 /tmp/report "max-ns>$((bare_ns + 300000))"
}

verdict_at_depth() {
	load_start "depth=$1"
	ibdim -j >/tmp/summary
	load_stop
	jq -r '.[0].verdict' /tmp/summary
}

@test adaptive/ibdim_says_whether_it_helps {
	adapter_up sim0 link_latency_ns=20000
	modprobe ib_dim
	load_open dev=sim0 depth=64
	ibdim dev >/dev/null
	same "at depth 1" helping "$(verdict_at_depth 1)"
	ibdim dev set sim0 latency-budget 0
	same "at depth 1, with no budget" no-gain "$(verdict_at_depth 1)"
	same "at depth 64, with no budget" helping "$(verdict_at_depth 64)"
}
