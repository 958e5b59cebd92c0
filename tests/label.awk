# SPDX-License-Identifier: GPL-2.0
# Put the guest's name in place of the numbers in what bats prints, and count it as
# a failure if the guest ends badly for any other reason than a failed test.

/^1\.\.[0-9]+$/ { planned = substr($0, 4); next }
/^(not )?ok / { finished++ }
/^not ok / { failed++ }
/^ *(not )?ok [0-9]+ / { sub(/^ */, ""); sub(/ok [0-9]+/, "ok [" guest "]") }
/^ended with status / { ended_badly = 1; next }
{ print }

END {
	if (!planned || finished != planned || ended_badly && !failed)
		print "not ok [" guest "] the guest itself, after " finished + 0 " tests"
}
