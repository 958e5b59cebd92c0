# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12-pair
# What benchmarks rely on: the knobs, the meter, and two clocks in step.

# shellcheck source=tests/pair/setup.sh
. /src/tests/pair/setup.sh

@test pair_machine/bad_requests_change_nothing {
	local pair

	for pair in "nonesuch=1:no knob 'nonesuch'" "=1:no knob ''" 'late_frames=0:can only be read' \
		'latency_ns=99:100 to 1000000000' forced_count={65536,-1,,1x,99999999999999999999}':0 to 65535'; do
		one_line_error 1 "${pair#*:}" model forced_usecs=7 "${pair%%:*}" command_ns=7
		same "knobs after ${pair%%:*}" '0 0 200000 500000' \
			"$(model forced_usecs forced_count command_ns latency_ns)"
	done
	same "a good request" '0 16' "$(model forced_usecs forced_usecs=0x10 forced_usecs)"
}

# meter GAP-USECS WINDOW-NS: of 128 messages that far apart.
meter() {
	open_pair
	probe recv n=128
	model window_delay_ns=1000 window_ns="$2"
	probe send n=128 gap_usecs="$1"
	remember cpu_ns "$(model window_cpu_ns)" messages "$(model window_messages)"
	# shellcheck disable=SC2034
	ASKED="the meter"
}

@test pair_machine/meter {
	modprobe hcasim_probe
	# The probe spins through a short gap, and sleeps for up to twice a long one.
	meter 10 500000
	expect cpu_ns=499000..500000 messages=40..50
	meter 1000 50000000
	expect cpu_ns=25000..5000000 messages=24..50
}

@test pair_machine/no_frame_is_late_under_load {
	local late messages

	nvme_pair_up
	at_both modprobe ib_dim
	late=$(on_both model late_frames overflowed_frames) messages=$(model messages)
	on_both model latency_ns=3000
	verified_io --size=4m --bsrange=4k-4k
	on_both model latency_ns=500000
	check "messages" "$(model messages) >= $messages + 2048"
	same "late and overflowed frames" "$late" "$(on_both model late_frames overflowed_frames)"
}

@test pair_machine/link_has_its_latency_and_rate {
	local ns

	nvme_pair_up
	# 64 kB take 5.2 ms, after half a millisecond each way.
	on_both model link_mbps=100
	ns=$(fio --name=read --filename="$DISK" --direct=1 --bs=64k --number_ios=8 --output-format=json |
		jq '.jobs[0].read.lat_ns.min')
	check "a read's $ns ns" "$ns > 6240000 && $ns < 6700000"
}

# An answer from the host can wake a guest that has promised to sleep on. What it
# sends next is then late. The target ignores blanks before a request.
send_after_host_io() {
	local round

	for ((round = 0; round < 200; round++)); do
		echo >&5
		printf ' ' >&6
		pause 0.0001
	done 5>/out/wake 6>"$LINE"
}

@test pair_machine/late_frames_are_counted {
	local late batches=0

	late=$(on_target model late_frames)
	while (($(on_target model late_frames) == late)); do
		check "batches with no late frame" "$((++batches)) < 200"
		send_after_host_io
	done
}
