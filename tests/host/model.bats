# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: host

# shellcheck source=tests/host/setup.sh
. "$BATS_TEST_DIRNAME/setup.sh"

@test model/no_lost_wake_up_and_no_use_after_free {
	"$TOP/tests/model/check"
}
