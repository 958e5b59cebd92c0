# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12
# hcasim's completion events, and its faults.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh
# shellcheck source=tests/probe/probe.sh
. /src/tests/probe/probe.sh

# Leave three completions in the receive CQ. A send completes after its receive.
queue_three() {
	open_pair
	probe recv n=8
	probe send n=3
	poll_sends 3
}

# arms_as WORD RESULT EVENTS-AT-ONCE EVENTS-AFTER-ANOTHER-MESSAGE
arms_as() {
	sim_up arming="$1"
	queue_three
	probe arm flags=$ARM_REPORT
	expect result="$2"
	expect_events "$3"
	probe send
	expect_events "$4"

	poll_receives 4
	probe arm flags=$ARM_REPORT
	expect result=0
	truth cqs "$RECV_CQN"
	expect armed=1 events="$4"
	probe send n=2
	expect_events $(($4 + 1))
	truth cqs "$RECV_CQN"
	expect armed=0
}

@test hcasim_events/arming {
	arms_as event 0 1 1
	arms_as report 1 0 1
	arms_as count 3 0 1
	arms_as report_unarmed 1 0 0
	arms_as report_event 1 1 1
	arms_as report_latched 1 0 1
}

@test hcasim_events/solicited_only {
	sim_up
	queue_three
	probe arm flags=$ARM_SOLICITED
	probe send
	expect_events 0
	probe send flags=$SOLICITED
	expect_events 1
	refused 'Invalid' probe arm flags=3
}

@test hcasim_events/contexts {
	local pair

	for pair in hardirq:hardirq tasklet:softirq workqueue:task cq_lock:hardirq; do
		sim_up event_context="${pair%:*}"
		queue_three
		probe arm flags=$ARM
		expect_events 1
		expect context="${pair#*:}"
	done
}

@test hcasim_events/modify_cq {
	sim_up family=connectx
	open_pair
	probe moderate count=16 usecs=4095
	refused 'Invalid' probe moderate usecs=4096
	set_attributes "$SIM" fail_modify_cq=1
	refused 'Input/output' probe moderate count=1 usecs=1
	truth cqs "$RECV_CQN"
	expect count=16 usecs=4095 modify_calls=3

	set_attributes "$SIM" cq_count=64 cq_usecs=400
	truth cqs "$RECV_CQN"
	expect count=64 usecs=400
	set_attributes "$SIM" cq_count=0 cq_usecs=0
	truth cqs "$RECV_CQN"
	expect count=16 usecs=4095

	sim_up family=connectx moderation=unsupported
	probe device
	expect modify_cq=1 max_usecs=0
	open_pair
	refused 'not supported' probe moderate usecs=1
}

# holds_back FAULT: for the named QP, its peer or all, until it is lifted.
holds_back() {
	local victim

	for victim in responder all; do
		open_pair
		[[ $victim == all ]] || victim=$RESPONDER_QPN
		probe recv n=4
		set_attributes "$SIM" "$1=999"
		probe send
		poll_sends 1
		expect n=1

		set_attributes "$SIM" "$1=$victim"
		same "$1" "$victim" "$(<"$SIM/$1")"
		probe send n=3
		expect_silence $SEND_CQ
		set_attributes "$SIM" "$1=none"
		poll_receives 4
		expect n=4 status=0 ordered=1
	done
}

@test hcasim_events/stall_and_starvation {
	local family

	for family in generic hfi1; do
		sim_up family=$family
		holds_back stall
		holds_back starve_receives
	done
}

@test hcasim_events/withheld_flush {
	local family

	for family in hfi1 generic; do
		sim_up family=$family withhold_flush=all
		open_pair
		probe send n=2
		probe modify state=$ERR
		expect_silence $SEND_CQ
		set_attributes "$SIM" withhold_flush=none
		poll_sends 2
		expect n=2 status=$FLUSH_ERR
	done

	set_attributes "$SIM" withhold_flush="$RESPONDER_QPN"
	probe recv n=2
	probe modify side=$RESPONDER state=$ERR
	expect_silence $RECV_CQ
	set_attributes "$SIM" withhold_flush=none
	poll_receives 2
	expect n=2 status=$FLUSH_ERR
}

@test hcasim_events/dropped_interrupt {
	sim_up drop_interrupts=1
	queue_three
	probe arm flags=$ARM
	wait_until grep -qx 0 "$SIM/drop_interrupts"
	probe send
	expect_events 0
	probe arm flags=$ARM
	expect_events 1
}

@test hcasim_events/failing_verbs {
	sim_up
	queue_three
	set_attributes "$SIM" fail_poll_cq=1 fail_req_notify_cq=1
	refused 'Input/output' probe poll
	refused 'Input/output' probe arm flags=$ARM
	expect_events 0
	poll_receives 3
	expect n=3
	probe arm flags=$ARM
}

@test hcasim_events/unarmed_event {
	sim_up family=neteffect
	open_pair
	set_attributes "$SIM" fire_unarmed=1
	expect_events 1
}

@test hcasim_events/overflow {
	sim_up
	open_pair cqe=4
	probe recv n=5
	probe send n=4 flags=0
	in_state $RESPONDER $RTS
	probe send flags=0
	wait_until saw_async $CQ_ERR
	wait_until in_state $RESPONDER $ERR
	saw_async $QP_FATAL
	truth cqs "$RECV_CQN"
	expect overflowed=1 queued=4
}
