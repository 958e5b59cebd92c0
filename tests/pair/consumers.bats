# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: debug-pair-long 6.12-pair
# The kernel's other consumers between two hosts, with ib_dim at both ends.

# shellcheck source=tests/pair/setup.sh
. /src/tests/pair/setup.sh

# verify_under_both_policies INITIATORS-MODULE TARGETS-MODULE
verify_under_both_policies() {
	verified_io --size=1m
	expect_moderated mlx5_0 "$1"
	at_target expect_moderated mlx5_0 "$2"
	at_both ibdim dev set mlx5_0 policy adaptive max-usecs 200
	verified_io --size=1m --bsrange=4k-16k
	at_both expect_rows 0 mlx5_0/flight_recorder
}

# check_consumer {nfs|iser|srp} INITIATORS-MODULE TARGETS-MODULE
check_consumer() {
	at_both holding_ib_dim
	"$1_up" memory_backed=1
	verify_under_both_policies "$2" "$3"
	"$1_down"
}

@test pair_consumers/nfs {
	modinfo nfsd >/dev/null || skip "this kernel has no NFS server"
	check_consumer nfs rpcrdma rpcrdma
}

@test pair_consumers/iser {
	check_consumer iser ib_iser ib_isert
}

@test pair_consumers/srp {
	check_consumer srp ib_srp ib_srpt
}

@test pair_consumers/nvme_with_an_srq {
	at_both holding_ib_dim
	on_target modprobe -r nvmet-rdma
	on_target modprobe nvmet-rdma use_srq=1 srq_size=256
	defer on_target modprobe -r nvmet-rdma
	defer reset_guest_and_peer
	nvme_pair_up
	verify_under_both_policies nvme_rdma nvmet_rdma
	at_target expect_rows + mlx5_0/qp_stats comm=nvmet_rdma srqn 'srq-completed>256'
	expect_no_reconnect
}
