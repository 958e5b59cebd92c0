# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: debug-alone
# Everything at once, under verified I/O. Each actor draws its steps from the
# seed, so a run can be repeated, apart from how the actors interleave.
# tests/torture runs this for longer.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

: "${TORTURE_SEED:=1}" "${TORTURE_SECONDS:=20}" "${TORTURE_RELOADS:=3}" "${TORTURE_CQS:=30}"

ACTORS=(reload back_ends churn_cqs reconnect unplug change_settings read_views hotplug)
TALLIES=/tmp/torture
ADMIN_TIMEOUT_S=15
LONGEST_HOLD=(policy=fixed usecs=10000 max_usecs=10000 actuator=software)

# pick WORD...: set PICK.
pick() {
	shift $((RANDOM % $#))
	PICK=$1
}

# draw NAME=WORD,WORD...: set DRAWN to a NAME=WORD for each.
draw() {
	local choice words

	DRAWN=()
	for choice; do
		IFS=, read -ra words <<<"${choice#*=}"
		pick "${words[@]}"
		DRAWN+=("${choice%%=*}=$PICK")
	done
}

# rest MOST-MILLISECONDS
rest() {
	local msecs=$((1 + RANDOM % $1)) seconds

	printf -v seconds %d.%03d $((msecs / 1000)) $((msecs % 1000))
	pause "$seconds"
}

# Its device or its module may have just gone.
may_fail() {
	"$@" >/dev/null 2>&1 || true
}

# An open debugfs file pins the module.
unload_ib_dim() {
	rmmod ib_dim 2>/dev/null
}

step_reload() {
	draw policy=fixed,fixed,adaptive,adaptive,classic,observe actuator=software,software,auto
	modprobe ib_dim "${LONGEST_HOLD[@]}" "${DRAWN[@]}" stall_msecs=500
	# Now and then for long enough that the watchdog would find a lost wake-up.
	rest $((RANDOM % 12 ? 100 : 4000))
	wait_until unload_ib_dim
}

step_back_ends() {
	rest 8000
	pick ib_dim_{connectx,connectx,hermon,neteffect}
	if [[ -d /sys/module/$PICK ]]; then
		may_fail rmmod "$PICK"
	else
		modprobe "$PICK"
	fi
}

step_churn_cqs() {
	local cqs=$((1 + RANDOM % 6))

	draw dev=sim0,sim1 poll=softirq,workqueue,unbound mode=request,stream depth=1,2 \
		count=1,8,30 drain=0,1 "seed=$RANDOM"
	if load_open "${DRAWN[@]}" cqs=$cqs qps=$((cqs + RANDOM % 2)) ring=2 shuffle=1 2>/dev/null; then
		load_run "" >$TALLIES/report 2>/dev/null || has_rows 1 $TALLIES/report result=removed ||
			fail "${DRAWN[*]}: $(<$TALLIES/report)"
		TALLY=$((2 * cqs))
	else
		[[ ${DRAWN[0]} == dev=sim1 ]] || fail "could not set up ${DRAWN[*]}"
		TALLY=0
	fi
	load_close
}

step_reconnect() {
	local answer fabrics

	rest 8000
	if ((RANDOM % 2)); then
		# nvme cannot connect a queue whose CPU is offline, and then tries again.
		may_fail set_attributes /sys/class/nvme/nvme0 reset_controller=1
		return
	fi
	exec {fabrics}<>/dev/nvme-fabrics
	echo "transport=rdma,traddr=$ADDRESS,trsvcid=4420,nqn=$NQN,nr_io_queues=1,queue_size=16,duplicate_connect" >&"$fabrics"
	answer=$(cat <&"$fabrics")
	exec {fabrics}>&-
	answer=${answer%%,*}
	echo 1 >"/sys/class/nvme/nvme${answer#instance=}/delete_controller"
}

step_unplug() {
	rest 4000
	case $((RANDOM % 3)) in
	0)
		draw family=generic,connectx,hermon use_cq_dim=0,1 \
			arming=event,report,count,report_unarmed,report_event \
			event_context=hardirq,tasklet,workqueue,cq_lock
		set_attributes "$HCASIM/sim1" power=0 "${DRAWN[@]}" power=1
		;;
	1)
		rdma dev set sim1 name renamed
		rdma dev set renamed name sim1
		;;
	2)
		rdma dev set sim1 netns away
		nsenter --net=/run/netns/away rdma dev set sim1 netns home
		;;
	esac
}

step_change_settings() {
	local device

	rest 1000
	pick sim0 sim1
	device=$PICK
	if ((RANDOM % 4)); then
		draw policy=fixed,adaptive,adaptive,classic,observe,off actuator=software,auto \
			max-usecs=10000,10000,50
		# shellcheck disable=SC2068
		may_fail ibdim dev set "$device" ${DRAWN[@]/=/ }
	else
		pick on on off
		may_fail rdma dev set "$device" adaptive-moderation "$PICK"
	fi
}

step_read_views() {
	rest 500
	if ((RANDOM % 4)); then
		pick sim{0,1}/{cq_stats,qp_stats,flight_recorder}
		may_fail cat "/sys/kernel/debug/ib_dim/$PICK"
	else
		pick dev cq qp
		may_fail ibdim -d "$PICK" show
	fi
}

step_hotplug() {
	local cpus=(/sys/devices/system/cpu/cpu*/online)

	rest 10000
	echo 0 >"${cpus[-1]}"
	rest 300
	echo 1 >"${cpus[-1]}"
}

# act ACTOR SEED
act() {
	local steps=0

	RANDOM=$2
	trap 'touch $TALLIES/stop' EXIT
	until [[ -e $TALLIES/stop ]]; do
		TALLY=1
		"step_$1"
		steps=$((steps + TALLY))
		echo "$1 $steps" >>"$TALLIES/$1"
	done
}

tally_of() {
	local lines

	mapfile -t lines <"$TALLIES/$1"
	TALLY=${lines[-1]#* }
}

# has_done_enough FINISHING-TIME
has_done_enough() {
	local actor
	local -A least=([reload]=$TORTURE_RELOADS [churn_cqs]=$TORTURE_CQS)

	((SECONDS >= $1)) || return 1
	for actor in "${ACTORS[@]}"; do
		tally_of "$actor"
		((TALLY >= ${least[$actor]:-1})) || return 1
	done
}

report_tallies() {
	(cd $TALLIES && tail -qn 1 "${ACTORS[@]}") | xargs >/out/torture
}

strike_stage() {
	touch $TALLIES/stop
	pkill dmesg
	ip -all netns delete
	set_attributes /sys kernel/rcu_expedited=0 module/nvme_core/parameters/admin_timeout=60
}

set_stage() {
	rm -rf $TALLIES
	mkdir $TALLIES
	modprobe ib_dim_load
	nvme_up sim0 family=connectx
	echo $ADMIN_TIMEOUT_S >/sys/module/nvme_core/parameters/admin_timeout
	# The kernel's buffer is too small for a long run. After a lost wake-up the
	# actors would only hang, so that stops the guest.
	dmesg --follow | tee /tmp/torture.log | { grep -q 'event was lost' && /busybox reboot -f; } &
	wait_until rdma system set netns exclusive
	ip netns add away
	ip netns attach home $$
	defer strike_stage
	ip link add spare0 up type dummy
	ip address add 203.0.113.1/24 dev spare0
	NETDEV=spare0 adapter_up sim1
}

@test torture/everything_at_once {
	local actor pid pids=() finish_at waits=0

	set_stage
	fio_start --iodepth=8 --bsrange=4k-16k --size=1m
	for actor in "${ACTORS[@]}"; do
		echo "$actor 0" >"$TALLIES/$actor"
		act "$actor" $((TORTURE_SEED * 100 + ${#pids[@]})) &
		pids+=($!)
	done
	# Reloads are the slowest steps, and a run needs a thousand.
	/busybox renice -n -15 -p "${pids[0]}" >/dev/null
	echo 1 >/sys/kernel/rcu_expedited

	finish_at=$((SECONDS + TORTURE_SECONDS))
	until [[ -e $TALLIES/stop || -e /out/stop ]] || has_done_enough $finish_at; do
		pause 1
		((++waits % 60)) || report_tallies
	done
	touch $TALLIES/stop
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	await_disk_io
	fio_stop
	report_tallies
	awk -v timeout=$ADMIN_TIMEOUT_S -f /src/tests/timeouts.awk /tmp/torture.log ||
		fail "a command timed out"
}
