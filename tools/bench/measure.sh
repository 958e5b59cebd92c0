# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Timing loads against $DISK, in a guest or on a real host. A load is named
#
#	{read|write}-SIZE-dDEPTH[-hog | -poissonIOPS | -bursts | -mixed | -threads]
#
# and each run of one prints a line of:
#
#	load  IOPS  MB/s  p50-us  p99-us  p99.99-us  interrupts/IO  CPU-us/IO

SCRATCH=$(mktemp -d)
VERBS_BYTES=64
SYNCHRONOUS=(ioengine=psync iodepth=1 group_reporting)
COUNTERS='/proc/interrupts /proc/timer_list'

# usage_between BEFORE AFTER OPERATIONS: interrupts and CPU-us for each
# operation, from two copies of $COUNTERS.
usage_between() {
	awk -v operations="$3" '
		FNR == 1 { cpus = NF; sign = FILENAME == ARGV[1] ? -1 : 1; in_interrupts = 1; next }
		/^Timer List/ { in_interrupts = 0 }
		in_interrupts { for (i = 2; i <= cpus + 1; i++) interrupts += sign * $i }
		/^now at/ { busy_ns += sign * cpus * $3 }
		/\.(idle|iowait)_sleeptime/ { busy_ns -= sign * $(NF - 1) }
		END { printf "%.3f %.2f\n", interrupts / operations, busy_ns / 1000 / operations }
	' "$1" "$2"
}

# These need longer to settle: deep percentiles, small costs, and time slices.
msecs_for() {
	case $1 in
	*-4k-d64 | *-4k-d1 | read-512-d128 | *-hog | *-threads | *-mixed) echo 300 ;;
	*) echo 100 ;;
	esac
}

# fio_job NUMBER LOAD MSECS
fio_job() {
	local rw size depth twist msecs=$3

	[[ $msecs != auto ]] || msecs=$(msecs_for "$2")
	IFS=- read -r rw size depth twist <<<"$2"
	cat <<-EOF
		[$1:$2]
		stonewall
		runtime=${msecs}ms
		rw=rand$rw
		bs=$size
		iodepth=${depth#d}
		exec_prerun=cat $COUNTERS >$1.before && :
		exec_postrun=cat $COUNTERS >$1.after && :
	EOF
	case $twist in
	hog) printf '%s\n' '[hog]' new_group ioengine=cpuio cpuload=100 ;;
	poisson*) printf '%s\n' "rate_iops=${twist#poisson}" rate_process=poisson ;;
	threads)
		printf '%s\n' "${SYNCHRONOUS[@]}" '[more]' "${SYNCHRONOUS[@]}" "rw=rand$rw" "bs=$size" \
			"numjobs=$((${depth#d} - 1))"
		;;
	bursts) printf '%s\n' thinktime=500us "thinktime_blocks=${depth#d}" ;;
	mixed) printf '%s\n' "[$1:read-4k-d1-mixed]" new_group rw=randread bs=4k ;;
	esac
	# A second job takes nothing over from the first.
	echo "runtime=${msecs}ms"
}

# run_fio [OPTION...]: the jobs are on standard input.
run_fio() (
	cd "$SCRATCH" || exit
	{
		printf '%s\n' '[global]' "filename=$DISK" direct=1 ioengine=io_uring time_based \
			norandommap "randseed=${SEED:-1}" lat_percentiles=1 \
			percentile_list=50:99:99.99 "$@"
		cat
	} >jobs.fio
	fio --output-format=json jobs.fio | sed -n '/^{/,$p' >fio.json
)

# measure {MSECS|auto} LOAD...: all in one fio, which takes longer to start than to run.
# FIO_OPTIONS holds any more global options.
measure() {
	local msecs=$1 number=0 load job all_ios figures
	shift

	# shellcheck disable=SC2086
	for load; do
		fio_job $((++number)) "$load" "$msecs"
	done | run_fio ${FIO_OPTIONS-}

	jq -r '[.jobs[] | select(.jobname != "hog") |
		if .error != 0 then error("fio failed in \(.jobname)") else . end |
		(.jobname / ":") as $name |
		(if .read.total_ios > 0 then .read else .write end) +
		{job: $name[0], load: $name[1]}] as $all |
	       $all[] | .job as $job |
	       [$job, ([$all[] | select(.job == $job).total_ios] | add), .load,
		(.iops | round), (.bw_bytes / 1e5 | round / 10), (.lat_ns.percentile[] / 1000)] |
	       join(" ")' "$SCRATCH/fio.json" |
		while read -r job all_ios figures; do
			echo "$figures $(usage_between "$SCRATCH/$job".{before,after} "$all_ios")"
		done
}

# measure_verbs MSECS DEVICE LOAD...: the same for the load generator, whose
# loads are named {request|stream|multicast}-dDEPTH[-workqueue].
measure_verbs() {
	local msecs=$1 device=$2 name mode depth poll report key value
	local -A figure
	shift 2

	for name; do
		IFS=- read -r mode depth poll <<<"$name"
		load_open dev="$device" mode="$mode" depth="${depth#d}" poll="${poll:-softirq}" \
			size="$VERBS_BYTES" msecs="$msecs"
		# shellcheck disable=SC2086
		cat $COUNTERS >"$SCRATCH/before"
		report=$(load_run "")
		# shellcheck disable=SC2086
		cat $COUNTERS >"$SCRATCH/after"
		load_close

		while read -r key value; do
			figure[$key]=$value
		done < <(xargs -n2 <<<"$report")
		awk -v name="$name" -v bytes="$VERBS_BYTES" '{
			printf "%s %d %.1f %.3f %.3f %.3f ", name, $1 * 1e9 / $2, $1 * 1e3 * bytes / $2,
			       $3 / 1e3, $4 / 1e3, $5 / 1e3 }' <<<"${figure[operations]} ${figure[elapsed-ns]} \
			${figure[p50-ns]} ${figure[p99-ns]} ${figure[p99.99-ns]}"
		usage_between "$SCRATCH"/{before,after} "${figure[operations]}"
	done
}

# measure_step DEVICE: deep, then depth 1, then deep again. Print how many holds
# the depth-1 job met, and after how many ms the last job had 90% of its gain.
measure_step() {
	local stats=/sys/kernel/debug/ib_dim/$1/cq_stats

	{
		fio_job 1 read-4k-d64 50
		fio_job 2 read-4k-d1 50 | sed "s|$COUNTERS|$stats|"
		fio_job 3 read-4k-d64 50
		echo write_lat_log=rise
	} | run_fio
	awk '{ for (i = 1; i < NF; i++)
		if ($i ~ /^(timer|post)-polls$/)
			holds += FILENAME == ARGV[1] ? -$(i + 1) : $(i + 1) }
	     END { printf "%d ", holds }' "$SCRATCH"/2.{before,after}

	# One CPU serves depth 1 as fast as it serves a deep load unmoderated.
	awk -F, -v slow="$(jq '.jobs[1].read.iops / 1000' "$SCRATCH/fio.json")" '
		{ ios[$1 + 0]++ }
		END {
			for (ms = 25; ms < 45; ms++)
				fast += ios[ms] / 20
			for (ms = 0; ms < 45; ms++)
				if ((ios[ms] + ios[ms + 1] + ios[ms + 2]) / 3 >= slow + 0.9 * (fast - slow))
					break
			print ms
		}' "$SCRATCH"/rise_lat.*.log
}

# With the back ends that it brought in.
unload_ib_dim() {
	awk '/^ib_dim(_(connectx|hermon|neteffect|hfi1))? / { print $1 }' /proc/modules | xargs -r rmmod
}
