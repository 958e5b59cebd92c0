# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: debug
# Every KUnit suite. Each case counts as a test of its own.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

@test kunit/suites {
	local file module failed=0

	for file in /lib/modules/*/updates/*_kunit.ko; do
		module=$(basename "$file" .ko)
		dmesg -C
		modprobe "$module"
		rmmod "$module"
		dmesg -t >/tmp/ktap
		# Indented, as TAP's subtests are.
		sed -nE "s|^(    (not )?ok [0-9]+ )|\1$module/|p" /tmp/ktap >&3
		if ! grep -q '^ok ' /tmp/ktap || grep -q 'not ok ' /tmp/ktap; then
			cat /tmp/ktap
			failed=1
		fi
	done
	same "suites that failed" 0 $failed
}
