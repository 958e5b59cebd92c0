# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12
# The stall of Documentation/stats.md: one of NVMe-oF's QPs loses its packets.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

HOST_ADDRESS=198.51.100.1
ADDRESS=198.51.100.2

# wire_end NAME OWN-ADDRESS PEER-ADDRESS TABLE
wire_end() {
	ip -batch - <<-END
		address add $2/24 dev $1
		link set $1 up
		route add $3 dev $1 src $2 table $4
		rule add pref 10 iif $1 lookup local
		rule add pref 20 from $2 to $3 lookup $4
	END
	set_attributes "/proc/sys/net/ipv4/conf/$1" accept_local=1 rp_filter=0
	rdma link add "rxe_$1" type rxe netdev "$1"
}

# Packets within one rxe device skip the network, so join two by a real wire.
wire_up() {
	ip link add host mtu 9000 type veth peer name target mtu 9000
	defer wire_down
	ip rule add pref 30 lookup local
	ip rule delete pref 0
	wire_end host $HOST_ADDRESS $ADDRESS 101
	wire_end target $ADDRESS $HOST_ADDRESS 102
}

wire_down() {
	reset_guest
	ip link delete host
	ip rule add pref 0 lookup local
	printf 'rule delete pref %s\n' 10 10 20 20 30 | ip -batch -
}

# The destination QP is in the second word of the header that follows IP and UDP.
drop_packets_to() {
	tc qdisc add dev target ingress
	tc filter add dev target ingress protocol ip u32 match u32 "$(printf %#x "$1")" 0xffffff at 32 \
		action drop
}

@test dropped_packets/the_stuck_nvme_qp_is_named {
	local victim

	modprobe ib_dim
	wire_up
	target_up memory_backed=1
	host_connect nr_io_queues=1 host_traddr=$HOST_ADDRESS
	verified_io --size=1m
	victim=$(values lqpn rxe_host/qp_stats comm=nvme_rdma | tail -n 1)

	drop_packets_to "$(values rqpn rxe_host/qp_stats "lqpn=$victim")"
	dd if=/dev/zero of="$DISK" bs=4k count=1 oflag=direct &
	await_rows 1 rxe_host/qp_stats stalled=no-response "lqpn=$victim" comm=nvme_rdma state=RTS \
		peer=$ADDRESS 'sq-outstanding>0'
	expect_rows 1 rxe_host/qp_stats stalled
	cp /sys/kernel/debug/ib_dim/rxe_host/qp_stats /out/stalled_qp_stats

	echo 1 >/sys/class/nvme/nvme0/reset_controller
	wait $!
	expect_rows 0 rxe_host/qp_stats "lqpn=$victim"
	expect_rows + rxe_host/flight_recorder event=stall "lqpn=$victim" stalled=no-response
}
