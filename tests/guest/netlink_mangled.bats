# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: debug
# Damaged netlink requests, under KASAN and lockdep.
# shellcheck source=tests/ibdim_lib.sh
. /src/tests/ibdim_lib.sh

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

SEED=1

@test netlink_mangled/mangled_requests_under_traffic {
	local before counts changes dumps refusals

	sim_with_load qps=2 depth=4
	before=$(settings)
	counts=$("${NOBODY[@]}" netlink-mangle "$SEED" 500 sim0)
	same "a user's changes" 0 "${counts%% *}"
	same settings "$before" "$(settings)"

	load_start
	counts=$(netlink-mangle "$SEED" 3000 sim0)
	load_stop
	read -r changes dumps refusals <<<"$counts"
	check "outcomes" "$changes > 100 && $dumps > 100 && $refusals > 1000"
	expect_json 'all((.policy | IN("off", "observe", "fixed", "classic", "adaptive")) and
		."max-usecs" <= 10000 and .usecs <= 10000 and .count <= 65535)' cq
}
