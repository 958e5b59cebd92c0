# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# guests: debug
# Every KUnit suite. Each case counts as a test of its own.

test_suites() {
	local file module line failed=0

	for file in /lib/modules/*/updates/*_kunit.ko; do
		module=$(basename "$file" .ko)
		dmesg -C
		modprobe "$module"
		rmmod "$module"
		dmesg -t >/tmp/ktap
		while read -r line; do
			if [[ $line =~ ^((not )?ok)\ [0-9]+\ (.*) ]]; then
				echo "${BASH_REMATCH[1]} $module/${BASH_REMATCH[3]}" >&"$CASES"
			fi
		done < <(grep '^    [no]' /tmp/ktap)
		if ! grep -q '^ok ' /tmp/ktap || grep -q 'not ok ' /tmp/ktap; then
			cat /tmp/ktap
			failed=1
		fi
	done
	same "suites that failed" 0 $failed
}
