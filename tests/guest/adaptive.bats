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

holds() {
	echo $(($(total timer-polls sim0/cq_stats) + $(total post-polls sim0/cq_stats)))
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

# By then the load has fallen into a lockstep in which it shows no overlap.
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
	expect_rows 2 sim0/cq_stats policy=adaptive 'held-usecs>10000'
}

# with_each_scheduler COMMAND: on 6.1, mq-deadline leaves the posting to a worker.
with_each_scheduler() {
	local scheduler

	for scheduler in none mq-deadline; do
		set_attributes /sys/block/nvme*c*/queue scheduler=$scheduler
		modprobe ib_dim
		"$1"
		rmmod ib_dim
	done
}

depth_1_alone_and_beside_a_hog() {
	read_io --iodepth=1 --number_ios=1000
	read_io --iodepth=1 --time_based --runtime=50ms --name=hog --ioengine=cpuio --cpuload=100 \
		--time_based --runtime=50ms
	expect_rows 2 sim0/cq_stats 'completions>2000'
	same "holds" 0 "$(holds)"
}

@test adaptive/depth_1_is_not_held {
	fabric_up link_latency_ns=10000
	with_each_scheduler depth_1_alone_and_beside_a_hog
}

@test adaptive/holds_stop_when_the_load_drops {
	local before

	fabric_up link_latency_ns=10000
	set_attributes /sys/block/nvme*c*/queue scheduler=none
	modprobe ib_dim
	read_io --iodepth=64 --number_ios=2000
	before=$(holds)
	check "holds under deep load" "$before > 100"
	read_io --iodepth=1 --number_ios=500
	check "holds at depth 1, both ends together" "$(holds) - $before <= 2"
}

depth_1_beside_a_deep_job() {
	read_io --iodepth=64 --time_based --runtime=150ms --name=shallow --filename="$DISK" \
		--direct=1 --ioengine=io_uring --rw=randread --time_based --runtime=150ms
	check "holds in $(total completions sim0/cq_stats) completions" "$(holds) < 100"
}

@test adaptive/depth_1_job_in_a_deep_jobs_queue_is_spared {
	fabric_up
	with_each_scheduler depth_1_beside_a_deep_job
}

@test adaptive/many_depth_1_jobs_are_batched {
	fabric_up
	modprobe ib_dim
	read_io --ioengine=psync --thread --numjobs=16 --time_based --runtime=100ms
	check "holds" "$(holds) > 200"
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
	same "at depth 1" no-gain "$(verdict_at_depth 1)"
	same "at depth 64" helping "$(verdict_at_depth 64)"
}
