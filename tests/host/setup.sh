# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each test on the host starts in an empty folder of its own.

TOP=$(realpath "$BATS_TEST_DIRNAME/../..")
# shellcheck source=tests/setup.sh
. "$TOP/tests/setup.sh"

setup() {
	begin_test
	export TOP PATH=$TOP/out/bin:$PATH
	unset MAKEFLAGS
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	end_test
}
