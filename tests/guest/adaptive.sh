# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# guests: 6.12-counted 6.1-counted
# What the default policy does to NVMe-oF, in counts. make bench has the speeds.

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
test_deep_load_that_was_running_already_is_batched() {
	local tries=0

	fabric_up use_cq_dim=1
	read_io --iodepth=64 --time_based --runtime=60 &
	await_growth 2000 events sim0/cqs
	modprobe ib_dim
	# The test's own work can spoil a run, and so bring a pause.
	until is_batched; do
		((++tries < 12)) || fail "it stayed unmoderated"
	done
	expect_rows 2 sim0/cq_stats policy=adaptive 'held-usecs>10000'
}

depth_1_alone_and_beside_a_hog() {
	modprobe ib_dim
	read_io --iodepth=1 --number_ios=1000
	read_io --iodepth=1 --time_based --runtime=50ms --name=hog --ioengine=cpuio --cpuload=100 \
		--time_based --runtime=50ms
	expect_rows 2 sim0/cq_stats 'completions>2000'
}

test_depth_1_is_not_held() {
	fabric_up link_latency_ns=10000
	set_attributes /sys/block/nvme*c*/queue scheduler=none
	depth_1_alone_and_beside_a_hog
	same "holds" 0 "$(holds)"
}

# On 6.1 an I/O scheduler posts from a worker, which hides the submitter's sleep.
test_scouts_behind_an_io_scheduler_are_rare() {
	fabric_up link_latency_ns=10000
	set_attributes /sys/block/nvme*c*/queue scheduler=mq-deadline
	depth_1_alone_and_beside_a_hog
	check "holds in two jobs of about 1000 I/Os" "$(holds) <= 2 * 4"
}

test_holds_stop_when_the_load_drops() {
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

# Both are seen as themselves only if no worker posts for them.
test_depth_1_job_in_a_deep_jobs_queue_is_spared() {
	fabric_up
	set_attributes /sys/block/nvme*c*/queue scheduler=none
	modprobe ib_dim
	read_io --iodepth=64 --time_based --runtime=100ms --name=shallow --filename="$DISK" \
		--direct=1 --ioengine=io_uring --rw=randread --time_based --runtime=100ms
	check "holds in $(total completions sim0/cq_stats) completions" "$(holds) < 100"
}

test_many_depth_1_jobs_are_batched() {
	fabric_up
	modprobe ib_dim
	read_io --ioengine=psync --thread --numjobs=16 --time_based --runtime=100ms
	check "holds" "$(holds) > 200"
}
