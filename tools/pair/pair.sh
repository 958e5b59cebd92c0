# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
# In a guest of tools/pair/run: the other host, and the model. fabric.sh sources this.

LINE=/dev/ttyS2
PANEL=/dev/ttyS3
INITIATOR_ADDRESS=192.0.2.2
CONNECTX=/sys/bus/pci/devices/0000:00:08.0

# on_target COMMAND...: there, with fabric.sh and consumers.sh. Output and errors
# come back together. One at a time, since there is one line.
on_target() {
	local said status

	if [[ $PAIR_ROLE == target ]]; then
		"$@"
		return
	fi
	{
		echo "${*@Q}" >&0
		IFS= read -r -d '' said
		read -r status
	} <>"$LINE"
	if [[ $said ]]; then
		printf '%s\n' "$said" >&$((status ? 2 : 1))
	fi
	return "$status"
}

# on_both COMMAND...
on_both() {
	on_target "$@" && "$@"
}

# model {KNOB=VALUE | KNOB}...: set this host's knobs, and print those that are only named.
model() {
	local verdict values

	{
		echo "$*" >&0
		read -r verdict values
	} <>"$PANEL"
	if [[ $verdict != ok ]]; then
		echo "connectx: $values" >&2
		return 1
	fi
	[[ ! $values ]] || echo "$values"
}

has_netdev() {
	compgen -G "$CONNECTX/net/*" >/dev/null
}

has_roce_address() {
	grep -qs :ffff:c000:02 "$CONNECTX"/infiniband/*/ports/1/gids/*
}

# Also after the driver has found the adapter anew. Profile 1 makes no cache of
# 6,000 memory keys, which only user programs would use.
connectx_up() {
	local address=$INITIATOR_ADDRESS netdev

	[[ $PAIR_ROLE != target ]] || address=$ADDRESS
	modprobe mlx5_core prof_sel=1 && modprobe mlx5_ib && wait_until has_netdev || return
	netdev=("$CONNECTX"/net/*)
	ip -batch - <<-EOF && wait_until has_roce_address
		link set ${netdev[0]##*/} name $NETDEV mtu 4200 up
		address replace $address/24 dev $NETDEV
	EOF
}
