# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: 6.12
# Unmodified qperf, through rdma-core's hfi1verbs provider, on hcasim's hfi1.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

@test hcasim_qperf/rc_and_uc {
	local tests=(
		{rc,uc}_{bw,bi_bw,lat,rdma_write_bw,rdma_write_lat,rdma_write_poll_lat}
		rc_rdma_read_{bw,lat} rc_{compare_swap,fetch_add}_mr ver_rc_{compare_swap,fetch_add}
	)

	adapter_up sim0 family=hfi1
	qperf &
	wait_until qperf_answers
	qperf 127.0.0.1 --time 1 "${tests[@]}" quit | tee /tmp/qperf
	wait
	same "tests with a result" ${#tests[@]} \
		"$(grep -cE '^ +(bw|recv_bw|latency|msg_rate) += +[0-9.]*[1-9]' /tmp/qperf)"
}
