# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In a guest: software adapters, and NVMe-oF. Outside a pair, a guest is its own target.

NETDEV=fabric0
ADDRESS=192.0.2.1
NQN=nqn.2027-01.example:ib-dim
HCASIM=/sys/kernel/config/hcasim
NVMET=/sys/kernel/config/nvmet
NULLB=/sys/kernel/config/nullb/nullb0

if [[ -v PAIR_ROLE ]]; then
	# shellcheck source=tools/pair/pair.sh
	. "${BASH_SOURCE[0]%/*}/../pair/pair.sh"
else
	# shellcheck disable=SC2034
	INITIATOR_ADDRESS=$ADDRESS
	on_target() {
		"$@"
	}
fi

# pause SECONDS: as sleep, without the cost of starting a program.
exec {SILENT_FD}<> <(:)
pause() {
	read -rt "$1" -u "$SILENT_FD" || true
}

# wait_until COMMAND...: retry for up to PATIENCE_S seconds, or 30.
wait_until() {
	local deadline=$((SECONDS + ${PATIENCE_S:-30}))

	until "$@"; do
		if ((SECONDS > deadline)); then
			echo "timed out waiting for: $*" >&2
			return 1
		fi
		pause 0.05
	done
}

# set_attributes DIR NAME=VALUE...
set_attributes() {
	local dir=$1 setting
	shift

	for setting; do
		echo "${setting#*=}" >"$dir/${setting%%=*}"
	done
}

netdev_up() {
	[[ ! -e /sys/class/net/$NETDEV ]] || return 0
	modprobe dummy numdummies=0
	ip link add "$NETDEV" mtu 9000 type dummy
	ip address add "$ADDRESS/24" dev "$NETDEV"
	ip link set "$NETDEV" up
}

# adapter_up NAME [SETTING=VALUE...]: rxe if NAME starts with rxe, siw
# likewise, and otherwise hcasim with those settings.
adapter_up() {
	local name=$1
	shift

	netdev_up
	case $name in
	rxe* | siw*)
		rdma link add "$name" type "${name:0:3}" netdev "$NETDEV"
		;;
	*)
		modprobe hcasim
		mkdir "$HCASIM/$name"
		set_attributes "$HCASIM/$name" "$@" netdev="$NETDEV" power=1
		;;
	esac
}

adapter_down() {
	if [[ -d $HCASIM/$1 ]]; then
		rmdir "$HCASIM/$1"
	else
		rdma link delete "$1"
	fi
}

# nullb_up DIR [SETTING=VALUE...]
nullb_up() {
	modprobe null_blk nr_devices=0
	mkdir "$1"
	set_attributes "$1" size=1024 hw_queue_depth=1024 submit_queues="$(nproc)" "${@:2}" power=1
}

# target_up [SETTING=VALUE...]: export a null_blk disk with those settings.
target_up() {
	nullb_up "$NULLB" "$@"
	modprobe nvmet-rdma

	mkdir "$NVMET/subsystems/$NQN"{,/namespaces/1} "$NVMET/ports/1"
	set_attributes "$NVMET/subsystems/$NQN" attr_allow_any_host=1 \
		namespaces/1/device_path=/dev/nullb0 namespaces/1/enable=1
	set_attributes "$NVMET/ports/1" addr_trtype=rdma addr_adrfam=ipv4 \
		addr_traddr="$ADDRESS" addr_trsvcid=4420
	ln -s "$NVMET/subsystems/$NQN" "$NVMET/ports/1/subsystems/$NQN"
}

target_down() {
	rm -f "$NVMET/ports/1/subsystems/$NQN"
	rmdir "$NVMET/ports/1" "$NVMET/subsystems/$NQN"{/namespaces/1,} "$NULLB"
}

# find_disk DEVICE...: set DISK to the first. It appears before it can be opened.
find_disk() {
	DISK=$1
	[[ -b $DISK ]] && : 2>/dev/null <"$DISK"
}

find_nvme_disk() {
	find_disk /dev/nvme*n1
}

# host_connect [OPTION=VALUE...]: connect, and set DISK.
host_connect() {
	local IFS=,
	local options=(transport=rdma "traddr=$ADDRESS" trsvcid=4420 "nqn=$NQN" "$@")

	modprobe nvme-rdma
	echo "${options[*]}" >/dev/nvme-fabrics
	IFS=' ' wait_until find_nvme_disk
}

host_disconnect() {
	local controller

	for controller in /sys/class/nvme/nvme*; do
		[[ ! -e $controller ]] || echo 1 >"$controller/delete_controller"
	done
}

# Every interrupt on every CPU since boot, timers and IPIs included.
interrupt_count() {
	awk 'NR == 1 { cpus = NF; next }
	     { for (i = 2; i <= cpus + 1; i++) sum += $i }
	     END { printf "%d\n", sum }' /proc/interrupts
}
