# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Timing a load, between two hosts or on one. Each run prints a row of:
#
#	load  IOPS  median-us  p99-us  interrupts/IO, twice  CPU-us/IO, twice
#
# for the initiator and then the target. On one host the target's are 0.

# shellcheck source=tools/bench/fio.sh
. "${BASH_SOURCE[0]%/*}/fio.sh"

VERBS_BYTES=64
COUNTERS=(/proc/interrupts /proc/timer_list)
SNAPSHOTS=("exec_prerun=cat ${COUNTERS[*]} >before && :" "exec_postrun=cat ${COUNTERS[*]} >after && :")

# usage_between BEFORE AFTER: interrupts and CPU-us, from two copies of the counters. Timers
# and IPIs count; the serial ports, through which the pair is run, do not.
usage_between() {
	awk 'FNR == 1 { cpus = NF; sign = FILENAME == ARGV[1] ? -1 : 1; in_interrupts = 1; next }
	     /^Timer List/ { in_interrupts = 0 }
	     in_interrupts && !/ttyS/ { for (i = 2; i <= cpus + 1; i++) interrupts += sign * $i }
	     /^now at/ { busy_ns += sign * cpus * $3 }
	     /\.(idle|iowait)_sleeptime/ { busy_ns -= sign * $(NF - 1) }
	     END { printf "%d %d\n", interrupts, busy_ns / 1000 }' "$1" "$2"
}

# msecs_for LOAD: time slices and rare requests need longer to even out.
msecs_for() {
	case $1 in
	*-hog* | *-threads* | *-mixed* | *-light* | *-poisson2000) echo 300 ;;
	*) echo 100 ;;
	esac
}

# measure_here MSECS LOAD: the counts include the ramp and the job's start.
measure_here() {
	local groups

	groups=$(run_fio "$1" "$2" "${SNAPSHOTS[@]}")
	awk -v usage="$(usage_between "$SCRATCH"/{before,after})" -v msecs=$(($1 + RAMP_MSECS)) '
		{ row[NR] = $0; ios += $2 * msecs / 1000 }
		END {
			split(usage, used)
			for (i = 1; i <= NR; i++)
				printf "%s %.3f 0 %.2f 0\n", row[i], used[1] / ios, used[2] / ios
		}' <<<"$groups"
}

# On either host of a pair, these two go round a load of so many milliseconds.
meter_start() {
	cat /proc/interrupts >/tmp/interrupts
	model window_delay_ns=$((RAMP_MSECS * 1000000)) window_ns=$((($1 - RAMP_MSECS) * 1000000)) \
		late_frames messages >/tmp/meter
}

# meter_read [BEFORE AFTER]: print interrupts and CPU-us for each message sent, which is for each I/O.
meter_read() {
	local late_before messages_before late messages cpu_ns window_messages interrupts

	read -r interrupts _ < <(usage_between "${1-/tmp/interrupts}" "${2-/proc/interrupts}")
	read -r late_before messages_before </tmp/meter
	read -r late messages cpu_ns window_messages < <(model late_frames messages window_cpu_ns window_messages)
	# Other traffic can open the window before the load starts.
	if ((late != late_before || 4 * window_messages <= messages - messages_before)); then
		echo "the $PAIR_ROLE had $((late - late_before)) late frames, and" \
			"$window_messages of its $((messages - messages_before)) I/Os in the window" >&2
		return 1
	fi
	printf '%.3f %.2f\n' $((1000000 * interrupts / (messages - messages_before)))e-6 \
		$((cpu_ns / window_messages))e-3
}

# at_target COMMAND...: with this file's functions, and the testbed's.
at_target() {
	on_target eval "SLOWDOWN=${SLOWDOWN-}; . tools/bench/measure.sh; . tools/bench/testbed.sh; ${*@Q}"
}

# measure_pair MSECS LOAD
measure_pair() {
	local groups initiator target row

	at_target meter_start "$1"
	meter_start "$1"
	groups=$(run_fio "$1" "$2" "${SNAPSHOTS[@]}")
	target=$(at_target meter_read)
	initiator=$(meter_read "$SCRATCH"/{before,after})
	while read -r row; do
		echo "$row ${initiator% *} ${target% *} ${initiator#* } ${target#* }"
	done <<<"$groups"
}

# measure_verbs MSECS DEVICE LOAD: of the load generator, {request|stream|multicast}-dDEPTH[-workqueue].
measure_verbs() {
	local mode depth poll report

	IFS=- read -r mode depth poll <<<"$3"
	load_open dev="$2" mode="$mode" depth="${depth#d}" poll="${poll:-softirq}" \
		size="$VERBS_BYTES" msecs="$1"
	cat "${COUNTERS[@]}" >"$SCRATCH/before"
	report=$(load_run "")
	cat "${COUNTERS[@]}" >"$SCRATCH/after"
	load_close

	awk -v name="$3" -v usage="$(usage_between "$SCRATCH"/{before,after})" '
		{ for (i = 1; i < NF; i += 2) of[$i] = $(i + 1) }
		END {
			split(usage, used)
			printf "%s %d %.1f %.1f %.3f 0 %.2f 0\n", name, of["operations"] * 1e9 / of["elapsed-ns"],
			       of["p50-ns"] / 1e3, of["p99-ns"] / 1e3, used[1] / of["operations"],
			       used[2] / of["operations"]
		}' <<<"$report"
}

# With the back ends that it brought in.
unload_ib_dim() {
	awk '/^ib_dim(_(connectx|hermon|neteffect|hfi1))? / { print $1 }' /proc/modules | xargs -r rmmod
}
