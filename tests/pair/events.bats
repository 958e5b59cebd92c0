# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12-pair
# When the model raises a CQ's event. Times are from the first send.

# shellcheck source=tests/pair/setup.sh
. /src/tests/pair/setup.sh

AT_ONCE=1000..30000

# A pair whose receive CQ is empty and has had no event.
open_receiver() {
	modprobe hcasim_probe
	open_pair
	probe recv n=16
}

# Two messages, each after an arming.
send_two() {
	probe send n=2 gap_usecs=100 rearm=1
}

@test pair_events/one_event_for_each_arming {
	open_receiver
	probe send
	expect_events 0
	# For the entry that is already there.
	probe arm flags=$ARM
	expect_events 1
	probe send
	expect_events 1

	poll_receives 2
	probe arm flags=$ARM
	expect_events 1
	probe send n=2
	expect_events 2
	expect event_ns=$AT_ONCE
}

@test pair_events/solicited_only {
	open_receiver
	probe arm flags=$ARM_SOLICITED
	probe send
	expect_events 0
	probe send flags=$SOLICITED
	expect_events 1

	# One that has been polled no longer counts, but an error does.
	poll_receives 2
	probe arm flags=$ARM_SOLICITED
	probe send
	expect_events 1
	probe modify side=$RESPONDER state=$ERR
	expect_events 2

	open_receiver
	probe arm flags=$ARM
	probe arm flags=$ARM_SOLICITED
	probe send
	expect_events 1

	model ignore_solicited=1
	open_receiver
	probe arm flags=$ARM_SOLICITED
	probe send
	expect_events 1
}

@test pair_events/arming_that_crosses_an_event_is_void {
	local before

	open_receiver
	before=$(model cq_events)
	model lose_interrupts=1
	send_two
	expect_events 0
	same "events" $((before + 1)) "$(model cq_events)"

	# The other CQ's interrupt brings the lost event too.
	probe arm cq=$SEND_CQ flags=$ARM
	expect_events 1
	probe arm flags=$ARM
	expect_events 2
}

@test pair_events/period_from_the_last_event {
	open_receiver
	probe moderate usecs=4000 count=8
	send_two
	expect_events 2
	expect gap_ns=3990000..4010000 event_ns=4000000..4030000
}

@test pair_events/period_from_the_first_completion {
	model period_from_completion=1
	open_receiver
	probe moderate usecs=4000 count=8
	send_two
	expect_events 1
	expect event_ns=4000000..4030000
}

@test pair_events/count_ends_the_period {
	model period_from_completion=1
	open_receiver
	probe moderate usecs=4000 count=3
	probe send n=2 rearm=1
	expect_events 1
	expect event_ns=4000000..4030000
	poll_receives 2
	probe send n=3 rearm=1
	expect_events 2
	expect event_ns=$AT_ONCE
}

@test pair_events/forced_settings_override_the_drivers {
	model period_from_completion=1 forced_usecs=2000 forced_count=3
	open_receiver
	probe moderate usecs=10 count=1
	send_two
	expect_events 1
	expect event_ns=2000000..2030000
	poll_receives 2
	probe send n=3 rearm=1
	expect_events 2
	expect event_ns=$AT_ONCE
}

@test pair_events/commands_take_time_and_can_fail {
	local failures

	open_receiver
	probe moderate usecs=1 count=2
	expect took_ns=200000..300000
	model command_ns=5000000
	probe moderate usecs=3 count=4
	expect took_ns=5000000..5100000

	failures=$(model failed_commands)
	model fail_opcode=$MODIFY_CQ
	refused 'Input/output error' probe moderate usecs=5 count=6
	same "failures" $((failures + 1)) "$(model failed_commands)"
	query_firmware "$RESPONDER_QPN"
	expect cq_period=3 cq_max_count=4
}
