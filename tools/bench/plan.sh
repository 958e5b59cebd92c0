# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What make bench runs. Documentation/performance.md explains the names.

DEEP='read-4k-d64 write-4k-d64 read-512-d128'
PUBLISHED='write-512-d128 read-64k-d64 write-64k-d64'
DEPTHS=$(echo read-4k-d{1,2,4,8,16,32,256})
AWKWARD=$(echo read-4k-{d32-poisson2000,d32-poisson20000,d32-bursts,d1-hog,d8-hog,d64-mixed})
BRIEF='read-4k-d1 read-4k-d8 read-4k-d64 write-4k-d64'
VERBS=$(echo {request,stream}-d{1,8,64} request-d64-workqueue)

PEERS='dim-max hw-8-20 hw-16-50 hw-64-200 hw-64-400 poll'
POLICIES='ib_dim-off ib_dim-classic ib_dim-classic-software ib_dim-fixed ib_dim-fixed-software'

declare -A GUEST ADAPTER CONSUMER MODES LOADS
SETUPS=()

# setup NAME GUEST-OPTIONS 'ADAPTER [SETTING...]' CONSUMER MODES LOADS
# A name that comes twice, with a suffix after "+", adds rows to the same table.
setup() {
	SETUPS+=("$1")
	GUEST[$1]=$2 ADAPTER[$1]=$3 CONSUMER[$1]=$4 MODES[$1]=$5 LOADS[$1]=$6
}

EVERYTHING="$DEEP $PUBLISHED $DEPTHS $AWKWARD"
setup 6.12 '' sim0 nvme 'none dim ib_dim' "$EVERYTHING"
setup 6.12+sharing '' sim0 nvme 'none dim ib_dim' "$(echo read-4k-{d2-hog,d64-hog,d16-threads})"
setup 6.12+peers '' sim0 nvme "$PEERS" "$EVERYTHING"
setup 6.12+policies '' sim0 nvme "$POLICIES" "$DEEP read-4k-d1"
setup 6.1 '-k 6.1' sim0 nvme 'none dim ib_dim' "$DEEP read-4k-d1 read-4k-d8 $AWKWARD"
setup no-scheduler '' sim0 nvme-unscheduled 'none dim ib_dim' "$DEEP read-4k-d1"
setup link-40us '' 'sim0 link_latency_ns=40000' nvme 'none dim ib_dim' \
	"$BRIEF $(echo read-4k-{d2,d4,d1-hog,d2-hog,d8-hog})"
setup no-hardware-moderation '' 'sim0 moderation=none' nvme 'none ib_dim' "$BRIEF"
setup rxe '' rxe0 nvme 'none ib_dim' "$BRIEF"
setup two-cpus '-c 2' sim0 nvme 'none ib_dim' "$BRIEF"
setup verbs '' sim0 verbs 'none dim dim-max hw-64-200 ib_dim' "$VERBS"
setup connectx '' 'sim0 family=connectx' nvme 'none dim ib_dim' "$BRIEF"
setup hermon '' 'sim0 family=hermon' nvme 'none ib_dim ib_dim-classic' "$BRIEF"
setup neteffect '' 'sim0 family=neteffect' nvme 'none nes-timer ib_dim' "$BRIEF"
setup multicast '' 'sim0 family=neteffect' verbs 'none nes-timer ib_dim' 'multicast-d1 multicast-d64'
setup hfi1 '' 'sim0 family=hfi1' verbs 'none ib_dim' 'request-d1 request-d64'
for consumer in nfs iser srp; do
	setup $consumer '' 'sim0 family=connectx' $consumer 'none ib_dim' 'read-4k-d1 read-4k-d64'
done

# These print reports of their own.
declare -A SCRIPT=([scale]='tools/bench/scale --in-guest' [ibdim-dump]=tools/bench/ibdim-dump)
for name in scale ibdim-dump; do
	setup $name '' '' '' '' ''
done
