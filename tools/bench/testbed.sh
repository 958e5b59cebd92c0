# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# On a pair's initiator: the link, and the disks that loads choose by their names.
# SLOWDOWN stretches both, which stands for a CPU so many times faster.

SSD_NULLB=${NULLB%0}1
SSD_NSEC=80000
SLOWDOWN=${SLOWDOWN:-1}

# link_up LATENCY-NS
link_up() {
	on_both model latency_ns=$(($1 * SLOWDOWN)) link_mbps=$((100000 / SLOWDOWN))
}

# export_controllers COUNT: each has a subsystem, with null_blk as namespace 1 and the SSD as 2.
export_controllers() {
	local number subsystem

	target_up no_sched=1
	nullb_up "$SSD_NULLB" no_sched=1 irqmode=2 completion_nsec=$((SSD_NSEC * SLOWDOWN))
	for ((number = 0; number < $1; number++)); do
		subsystem=$NVMET/subsystems/$NQN-$number
		mkdir "$subsystem"{,/namespaces/{1,2}}
		set_attributes "$subsystem" attr_allow_any_host=1 namespaces/1/device_path=/dev/nullb0 \
			namespaces/2/device_path=/dev/nullb1 namespaces/{1,2}/enable=1
	done
}

# The port listens anew, on what may be a new device.
open_port() {
	rm "$NVMET"/ports/1/subsystems/*
	ln -s "$NVMET"/subsystems/* "$NVMET/ports/1/subsystems"
}

has_disks() {
	local found=(/dev/nvme*n[12])

	((${#found[@]} == $1)) && find_disk "${found[-1]}"
}

# connect_controllers COUNT: a pool CQ has 4,096 entries, so many controllers get short queues.
connect_controllers() {
	local number queue_size=$(($1 > 8 ? 16 : 128)) path namespace

	at_target open_port
	for ((number = 0; number < $1; number++)); do
		# The keep-alives of many controllers would open the meter's window.
		NQN=$NQN-$number host_connect queue_size=$queue_size keep_alive_tmo=3600
	done
	wait_until has_disks $((2 * $1))
	for path in /sys/block/nvme*c*; do
		# As on a host with many CPUs, and so many queues.
		echo none >"$path/queue/scheduler"
		read -r number <"$path/device/subsysnqn"
		read -r namespace <"$path/nsid"
		[[ $path =~ (nvme[0-9]+)c[0-9]+(n[0-9]+) ]]
		NVME_DISKS[2 * ${number##*-} + namespace - 1]=/dev/${BASH_REMATCH[1]}${BASH_REMATCH[2]}
	done
}

# disks_for LOAD
disks_for() {
	local first=0 count=1 namespace=0 number list

	if [[ ! -v NVME_DISKS ]]; then
		echo "$DISK"
		return
	fi
	[[ $1 != *-ssd* ]] || namespace=1
	[[ $1 != *-second ]] || first=1
	[[ ! $1 =~ -x([0-9]+) ]] || count=${BASH_REMATCH[1]}
	for ((number = first; number < first + count; number++)); do
		list+=:${NVME_DISKS[2 * number + namespace]}
	done
	echo "${list#:}"
}
