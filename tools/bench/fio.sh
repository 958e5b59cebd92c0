# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# fio's part of a timed load, on $DISK. A load is named {read|write}-SIZE-dDEPTH[-TWIST]...;
# Documentation/performance.md explains the twists.

SCRATCH=${SCRATCH:-/tmp}
# A load's start, which its figures leave out.
RAMP_MSECS=20

# fio_jobs LOAD: each group of jobs is reported by itself, under its first job's name.
fio_jobs() {
	local rw size depth twists twist

	IFS=- read -r rw size depth twists <<<"$1"
	printf '%s\n' "rw=rand$rw" "bs=$size" "[$1]" "filename=$(disks_for "$1")" "iodepth=${depth#d}" "${@:2}"
	for twist in ${twists//-/ }; do
		case $twist in
		poisson*) printf '%s\n' "rate_iops=${twist#poisson}" rate_process=poisson ;;
		bursts) printf '%s\n' thinktime=500us "thinktime_blocks=${depth#d}" ;;
		threads)
			printf '%s\n' ioengine=psync iodepth=1 '[more]' "filename=$(disks_for "$1")" \
				ioengine=psync "numjobs=$((${depth#d} - 1))"
			;;
		hog) printf '%s\n' '[hog]' new_group ioengine=cpuio cpuload=100 ;;
		mixed) printf '%s\n' "[$1:d1]" new_group "filename=$(disks_for "$1")" ;;
		light)
			printf '%s\n' "[$1:light]" new_group "filename=$(disks_for "$1-second")" \
				rate_iops=1000 rate_process=poisson
			;;
		esac
	done
}

# disks_for LOAD: a benchmark with more than one disk has its own.
disks_for() {
	echo "$DISK"
}

# run_fio MSECS LOAD [OPTION...]: print "name IOPS median-us p99-us" for each group.
# The options are the first job's. FIO_OPTIONS holds any more for all.
run_fio() (
	cd "$SCRATCH" || exit
	{
		# shellcheck disable=SC2086
		printf '%s\n' '[global]' direct=1 ioengine=io_uring time_based "runtime=${1}ms" \
			"ramp_time=${RAMP_MSECS}ms" norandommap "randseed=${SEED:-1}" group_reporting \
			lat_percentiles=1 percentile_list=50:99 ${FIO_OPTIONS-}
		fio_jobs "${@:2}"
	} >jobs.fio
	fio --output-format=json --output=fio.json jobs.fio || return

	# jq takes longer to start than a load takes to run.
	awk -F'[":, ]+' '
		$2 == "jobname" { name = $0; gsub(/.* : "|",$/, "", name) }
		$2 == "iops" { iops = $3 }
		$2 == "total_ios" { ios = $3 }
		$2 ~ /lat_ns$/ { kind = $2 }
		$2 == "50.000000" { median_ns = $3 }
		$2 == "99.000000" && kind == "lat_ns" && ios && name != "hog" {
			printf "%s %d %.1f %.1f\n", name, iops, median_ns / 1e3, $3 / 1e3
		}
	' fio.json
)
