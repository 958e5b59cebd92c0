# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What make bench runs. Documentation/performance.md explains the names.

DEEP='read-4k-d64 write-4k-d64 read-512-d128'
LARGE='write-512-d128 read-64k-d64 write-64k-d64'
DEPTHS=$(echo read-4k-d{1,2,4,8,16,32})
SSD=$(echo read-4k-d{1,2,4,8,64}-ssd write-4k-d{1,64}-ssd read-4k-d32-poisson30000-ssd)
AWKWARD=$(echo read-4k-{d32-poisson{2000,30000},d32-bursts,d{1,8,64}-hog,d64-mixed,d16-threads})
BRIEF=$(echo read-4k-d{1,8,64} write-4k-d64)
KEY="$BRIEF $(echo read-4k-{d4,d32-poisson30000}-ssd)"
OF_CONSUMERS='read-4k-d1 read-4k-d64 write-4k-d64'
VERBS=$(echo {request,stream}-d{1,8,64} request-d64-workqueue)

# Those with the kernel's DIM come first, since switching it is slow.
USUAL='dim ib_dim none'
PLACINGS='ib_dim-initiator ib_dim-target'
FIXED='hw-8-16 hw-32-32 hw-32-100 hw-64-200'

declare -A COMMAND TESTBED MODES LOADS
SETUPS=()

# setup NAME COMMAND TESTBED MODES LOADS
# A name that comes again, with a suffix after "+", adds rows to the same table.
setup() {
	SETUPS+=("$1")
	COMMAND[$1]=$2 TESTBED[$1]=$3 MODES[$1]=$4 LOADS[$1]=$5
}

# pair NAME GUEST-OPTIONS VARIABLES-OF-IN-PAIR MODES LOADS
pair() {
	setup "$1" "tools/pair/run -i -t 3600 $2 tools/bench/in-pair $1" "${@:3}"
}

# alone NAME 'ADAPTER [SETTING...]' MODES LOADS
alone() {
	setup "$1" "tools/guest/run -i -t 3600 tools/bench/in-guest $1" "${@:2}"
}

pair 6.12 '' 'SEEDS="1 2"' "$USUAL" "$DEEP"
pair 6.12+depths '' '' "$USUAL" "$DEPTHS $LARGE"
pair 6.12+ssd '' '' "$USUAL" "$SSD"
pair 6.12+awkward '' '' "$USUAL" "$AWKWARD"
pair 6.12+placings '' '' "$PLACINGS ib_dim-off" "$KEY read-512-d128 read-4k-d4"
pair 6.12+fixed '' '' "$FIXED" "$KEY read-512-d128"
pair controllers '' CONTROLLERS=8 "$USUAL" "$(echo read-4k-{d{8,64}-x8,d{8,64}-light,d64-light-ssd})"
pair controllers+64 '' CONTROLLERS=64 "$USUAL" 'read-4k-d64-x64 read-4k-d64-x64-ssd'
pair faster-cpu '' SLOWDOWN=4 'dim ib_dim none hw-64-200' "$KEY read-4k-d64-ssd"
pair link-40us '' LATENCY_NS=40000 "$USUAL" "$BRIEF read-4k-d4 read-4k-d2-hog"
pair period-from-completion '' KNOBS=period_from_completion=1 "$USUAL hw-64-200" "$BRIEF"
pair nohz-off '-a nohz=off' '' "$USUAL" 'read-4k-d1 read-4k-d4 read-4k-d64'
pair 6.1 '-k 6.1' '' "$USUAL" "$KEY"
pair newest '-k newest' '' "$USUAL" "$BRIEF"
# NFS has several rhythms, so one run says little.
pair nfs '' 'CONSUMER=nfs SEEDS="1 2 3 4"' "$USUAL" "$OF_CONSUMERS"
pair iser '' CONSUMER=iser "$USUAL" "$OF_CONSUMERS"
pair srp '' CONSUMER=srp "$USUAL" "$OF_CONSUMERS"

# What the pair cannot show: other adapters, and the load generator, which has both its ends.
alone verbs 'sim0 family=connectx' 'none dim hw-64-200 ib_dim' "$VERBS"
alone no-hardware-moderation 'sim0 moderation=none' 'none ib_dim' "$DEEP read-4k-d1"
alone rxe rxe0 'none ib_dim' "$BRIEF"
alone hermon 'sim0 family=hermon' 'none ib_dim' 'read-4k-d1 read-4k-d64'
alone neteffect 'sim0 family=neteffect' 'none nes-timer ib_dim' 'read-4k-d1 read-4k-d64'
alone multicast 'sim0 family=neteffect' 'none nes-timer ib_dim' 'multicast-d1 multicast-d64'
alone hfi1 'sim0 family=hfi1' 'none ib_dim' 'request-d1 request-d64'

# These print reports of their own.
setup scale 'tools/guest/run -i -t 3600 tools/bench/scale --in-guest' '' '' ''
setup ibdim-dump 'tools/guest/run -i -t 3600 tools/bench/ibdim-dump' '' '' ''

# Run only when named.
EVERY_SETUP=("${SETUPS[@]}")
pair quick '' '' 'dim ib_dim none hw-64-200' "$KEY"
