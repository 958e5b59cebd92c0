# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: host
# However a pair ends, its status says so and nothing is left running.

# shellcheck source=tests/host/setup.sh
. "$BATS_TEST_DIRNAME/setup.sh"

# start_pair [OPTION...] COMMAND...: a shell's background jobs would ignore SIGINT.
start_pair() {
	ulimit -c 0
	TMPDIR=$PWD env --default-signal=INT "$TOP/tools/pair/run" -o "$PWD/out" "$@" &>said &
	PAIR=$!
}

# qemu_on_side NUMBER: print its process ID, once it has one.
qemu_on_side() {
	until pgrep -f "^qemu-system.*side=$1,link=$PWD/"; do
		kill -0 "$PAIR" || fail "the pair ended: $(<said)"
		sleep 0.1
	done
}

# pair_ends STATUS [PATTERN]: with that in its last line, or else in silence.
pair_ends() {
	local status=0 deadline

	wait "$PAIR" || status=$?
	same "the status, after '$(<said)'" "$1" "$status"
	[[ $(tail -n 1 said) =~ ${2:-^$} ]] || fail "it said: $(<said)"
	! grep Killed said || fail "bash spoke up"
	deadline=$((SECONDS + 10))
	while pgrep -af "link=$PWD/" >left; do
		((SECONDS < deadline)) || fail "left running: $(<left)"
		sleep 0.1
	done
}

@test pair_host/another_qemu_is_refused_by_name {
	local library

	library=$("$TOP/tools/connectx/build" QEMU_PACKAGE=another)
	one_line_error 1 "built for QEMU 'another', but this is 'Debian [0-9]" \
		env LD_PRELOAD="$library" qemu-system-x86_64 --version
}

@test pair_host/signals {
	local signal

	for signal in INT KILL; do
		start_pair -i true
		qemu_on_side 0
		qemu_on_side 1
		: >said
		kill -$signal "$PAIR"
		pair_ends $((128 + $(kill -l $signal)))
		[[ $signal == KILL ]] || ! compgen -G 'tmp.*' || fail "its scratch folder is left"
	done
}

# In counted time the survivor waits for the other's clock, and cannot end by itself.
@test pair_host/either_qemu_crashes {
	local side

	for side in 0 1; do
		start_pair -i true
		qemu_on_side $((!side))
		kill -SEGV "$(qemu_on_side $side)"
		pair_ends 1 'QEMU failed with status 139'
	done
}

@test pair_host/command_fails {
	# shellcheck disable=SC2016
	start_pair -i bash -c '. tools/guest/fabric.sh; on_target eval "echo from \$PAIR_ROLE; exit 7"'
	pair_ends 7 'from target'
}

@test pair_host/target_panics {
	start_pair -i bash -c '. tools/guest/fabric.sh; on_target set_attributes /proc sysrq-trigger=c'
	pair_ends 1 "kernel complained"
	grep 'Kernel panic.*sysrq' out/target/kernel.log
}
