# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: host-5.10
# Apart from the usual tests, since not every mirror still has Debian 11.

# shellcheck source=tests/host/setup.sh
. "$BATS_TEST_DIRNAME/setup.sh"
# shellcheck source=tests/host/dkms.sh
. "$BATS_TEST_DIRNAME/dkms.sh"

@test old_kernel/5_10_is_skipped {
	expect_skipped "$(realpath "$("$TOP/tools/guest/get-kernel" 5.10)/build")" 'declar|member|undefined'
}
