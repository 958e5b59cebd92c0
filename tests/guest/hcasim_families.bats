# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.1
# hcasim's settings, and what sets each family apart.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh
# shellcheck source=tests/probe/probe.sh
. /src/tests/probe/probe.sh

@test hcasim_families/identities {
	sim_up
	probe device
	expect driver_id=0 vectors="$(nproc)" dim=0 modify_cq=1 max_usecs=65535
	sim_up family=connectx
	probe device
	expect driver_id=1 vendor=0x2c9 part=0x1017 dim=1 modify_cq=1 max_usecs=4095
	sim_up family=hermon part_id=0x673c
	probe device
	expect driver_id=2 vendor=0x2c9 part=0x673c dim=0 modify_cq=1 max_usecs=65535
	sim_up family=neteffect
	probe device
	expect driver_id=8 vendor=0x1678 part=0x100 vectors=1 sges=4 modify_cq=0 max_usecs=0
	sim_up family=hfi1
	probe device
	expect driver_id=15 vendor=0x1175 part=0x24f0 modify_cq=0 max_usecs=0
}

# keeps SETTING=VALUE PATTERN: refused with that explanation, and nothing changes.
keeps() {
	local file=$SIM/${1%%=*} before

	before=$(<"$file")
	refused "$2" set_attributes "$SIM" "$1"
	same "$file" "$before" "$(<"$file")"
}

@test hcasim_families/bad_settings {
	modprobe hcasim
	refused 'no % or space' mkdir "$HCASIM/sim%d"
	mkdir "$SIM"
	keeps family=tavor 'family must be one of generic, connectx, hermon, neteffect, hfi1'
	keeps arming=0 'arming must be one of event, report'
	keeps link_rate_mbps=0 'link_rate_mbps must be from 1 to 1600000'
	keeps link_latency_ns=-1 'link_latency_ns must be from 0 to'
	keeps cq_usecs=65536 'cq_usecs must be from 0 to 65535'
	keeps cq_count= 'cq_count must be from 0 to 65535'
	keeps stall=1 'stall must be one of none, all, or from 2 to 16777215'
	keeps netdev=0123456789abcdef 'netdev must be an interface name'
	keeps power=2 'power must be from 0 to 1'
	keeps power=1 'netdev must name an Ethernet interface'
	set_attributes "$SIM" netdev=lo
	keeps power=1 "'lo' does not"

	netdev_up
	set_attributes "$SIM" family=hfi1 arming=event netdev="$NETDEV"
	keeps power=1 'rdmavt owns the CQs'
	set_attributes "$SIM" family=generic power=1
	keeps family=hermon 'family can change only while power is 0'
	keeps netdev=lo 'netdev can change only while power is 0'
}

@test hcasim_families/hermon_profile {
	sim_up family=hermon log_num_qp=2 log_num_cq=2 wqe_max_sgl=20
	probe device
	expect max_qp=4 sges=20
	open_pair sges=5
	probe query
	expect sges=12
	open_pair sges=13
	probe query
	expect sges=20
	refused 'Invalid' probe open sges=21
	refused 'Invalid' probe open srq=1 sges=16

	# The GSI QP and its CQ take one of each.
	sim_up family=hermon log_num_qp=1
	refused 'Cannot allocate' probe open
	sim_up family=hermon log_num_cq=1
	refused 'Cannot allocate' probe open

	set_attributes "$SIM" power=0 wqe_max_sgl=57
	keeps power=1 'wqe_max_sgl must be from 1 to 56'
	set_attributes "$SIM" wqe_max_sgl=56 srq_max_sgl=32
	keeps power=1 'srq_max_sgl must be from 1 to 31'
}

@test hcasim_families/connectx_counts_packets {
	sim_up family=connectx
	open_pair
	probe recv len=4097
	probe send len=4097
	probe query
	expect sq_psn=5
	probe query side=$RESPONDER
	expect rq_psn=5
}

@test hcasim_families/multicast_rules {
	sim_up family=neteffect
	refused 'separate send and receive CQs' probe open type=$RAW_PACKET one_cq=1
	refused 'exactly one send SGE' probe open type=$RAW_PACKET sges=2
	refused 'at least 65 receives' probe open type=$RAW_PACKET wr=64
	open_pair type=$RAW_PACKET
	probe recv n=64
	refused 'at least 65 receives posted' probe attach group=1
	probe recv
	probe attach group=1
	probe send len=13
	poll_sends 1
	expect status=$LOC_LEN_ERR
}

@test hcasim_families/multicast_frames {
	local sent=/sys/class/net/$NETDEV/statistics/tx_bytes before

	sim_up family=neteffect
	open_pair type=$RAW_PACKET
	probe recv n=70 len=1514
	probe attach group=1
	ip maddress show dev "$NETDEV" | grep 01:00:5e:00:00:01 >/dev/null
	probe attach group=0x123
	before=$(<"$sent")
	probe send group=2 len=1000
	probe send group=0x123 len=999
	poll_receives 1
	expect n=1 status=0 len=999
	probe compare len=999
	expect equal=1 rest_untouched=1
	check "bytes on the netdev" "$(<"$sent") - $before >= 1999"

	probe detach group=0x123
	probe send group=0x123
	expect_silence $RECV_CQ
	refused 'Invalid' probe detach group=0x123
}

# The kernel's own UDP, sent from the other end of a veth pair.
@test hcasim_families/multicast_from_the_wire {
	ip link add near type veth peer name far
	ip link set near up
	ip link set far up
	ip address add 198.51.100.1/24 dev far
	ip route add 239.0.0.0/8 dev far
	NETDEV=near sim_up family=neteffect
	open_pair type=$RAW_PACKET
	probe recv n=70 len=1514
	probe attach group=7
	printf other >/dev/udp/239.0.0.8/9
	printf hello >/dev/udp/239.0.0.7/9
	poll_receives 1
	ip link delete near
	expect n=1 status=0 len=$((14 + 20 + 8 + 5))
}
