# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# guests: 6.12
# NVMe-oF with verified data over each kind of hcasim adapter.

# carries_nvme [SETTING=VALUE...]
carries_nvme() {
	nvme_up sim0 "$@"
	verified_io --size=1m
	host_disconnect
	target_down
	adapter_down sim0
}

test_families() {
	carries_nvme family=connectx
	carries_nvme family=hermon
	carries_nvme family=neteffect interrupt_mod_interval=100
}

test_arming_and_contexts() {
	carries_nvme arming=report event_context=cq_lock
	carries_nvme arming=count event_context=workqueue
	carries_nvme arming=report_unarmed event_context=tasklet
	carries_nvme arming=report_event pre_destroy_cq=1 cq_count=16 cq_usecs=200
}

test_shared_receive_queue() {
	[[ ! -d /sys/module/nvmet_rdma ]] || rmmod nvmet-rdma
	modprobe nvmet-rdma use_srq=1
	trap 'reset_guest && rmmod nvmet-rdma' EXIT
	nvme_up sim0
	verified_io --size=1m
	grep -q srq_posted /sys/kernel/debug/hcasim/sim0/qps
}
