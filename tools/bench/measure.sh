# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Timing loads against $DISK, in a guest or on a real host. A load is named
#
#	{read|write}-SIZE-dDEPTH[-hog | -poissonIOPS | -bursts | -mixed]
#
# and each run of one prints a line of:
#
#	load  IOPS  MB/s  p50-us  p99-us  p99.99-us  interrupts/IO  CPU-us/IO

SCRATCH=$(mktemp -d)
COUNTERS='/proc/interrupts /proc/timer_list'

# usage_between BEFORE AFTER BUSY-NS OPERATIONS: interrupts and CPU-us for each
# operation, from two copies of $COUNTERS. Outside BUSY-NS, one CPU was taken up
# by the copying and by setting the run up.
usage_between() {
	awk -v run_ns="$3" -v operations="$4" '
		FNR == 1 { cpus = NF; sign = FILENAME == ARGV[1] ? -1 : 1; in_interrupts = 1; next }
		/^Timer List/ { in_interrupts = 0 }
		in_interrupts { for (i = 2; i <= cpus + 1; i++) interrupts += sign * $i }
		/^now at/ { ns += sign * $3 }
		/\.(idle|iowait)_sleeptime/ { idle_ns += sign * $(NF - 1) }
		END {
			printf "%.3f %.2f\n", interrupts / operations,
			       (cpus * ns - idle_ns - (ns - run_ns)) / 1000 / operations
		}' "$1" "$2"
}

# fio_job NUMBER LOAD
fio_job() {
	local rw size depth twist

	IFS=- read -r rw size depth twist <<<"$2"
	cat <<-EOF
		[$1:$2]
		stonewall
		rw=rand$rw
		bs=$size
		iodepth=${depth#d}
		exec_prerun=cat $COUNTERS >$1.before && :
		exec_postrun=cat $COUNTERS >$1.after && :
	EOF
	case $twist in
	hog) printf '%s\n' '[hog]' new_group ioengine=cpuio cpuload=100 ;;
	poisson*) printf '%s\n' "rate_iops=${twist#poisson}" rate_process=poisson ;;
	bursts) printf '%s\n' thinktime=500us "thinktime_blocks=${depth#d}" ;;
	mixed) printf '%s\n' "[$1:read-4k-d1-mixed]" new_group rw=randread bs=4k ;;
	esac
}

# run_fio MSECS [OPTION...]: the jobs are on standard input.
run_fio() (
	cd "$SCRATCH" || exit
	{
		printf '%s\n' '[global]' "filename=$DISK" direct=1 ioengine=io_uring time_based \
			"runtime=$1ms" norandommap randrepeat=0 lat_percentiles=1 \
			percentile_list=50:99:99.99 "${@:2}"
		cat
	} >jobs.fio
	fio --output-format=json jobs.fio | sed -n '/^{/,$p' >fio.json
)

# measure MSECS LOAD...: all in one fio, which takes longer to start than to run.
# FIO_OPTIONS holds any more global options.
measure() {
	local msecs=$1 number=0 load job run_ns all_ios figures
	shift

	# shellcheck disable=SC2086
	for load; do
		fio_job $((++number)) "$load"
	done | run_fio "$msecs" ${FIO_OPTIONS-}

	jq -r '[.jobs[] | select(.jobname != "hog") |
		if .error != 0 then error("fio failed in \(.jobname)") else . end |
		(.jobname / ":") as $name |
		(if .read.total_ios > 0 then .read else .write end) +
		{job: $name[0], load: $name[1]}] as $all |
	       $all[] | .job as $job |
	       [$job, .runtime * 1e6, ([$all[] | select(.job == $job).total_ios] | add), .load,
		(.iops | round), (.bw_bytes / 1e5 | round / 10), (.lat_ns.percentile[] / 1000)] |
	       join(" ")' "$SCRATCH/fio.json" |
		while read -r job run_ns all_ios figures; do
			echo "$figures $(usage_between "$SCRATCH/$job".{before,after} "$run_ns" "$all_ios")"
		done
}
