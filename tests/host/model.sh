# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

test_no_lost_wake_up_and_no_use_after_free() {
	"$TOP/tests/model/check"
}
