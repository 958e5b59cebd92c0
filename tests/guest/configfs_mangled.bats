# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: debug
# Damaged values for each of hcasim's settings, under KASAN and lockdep.

# shellcheck source=tests/guest/setup.sh
. /src/tests/guest/setup.sh

SEED=1
WRITES=600
# As formats for printf.
PIECES=(0 1 2 7 23 64 65535 65536 4294967295 4294967296 18446744073709551616 - + 0x 0x1f ' '
	'\n' '\t' '\0' '\377' '%%s%%n' '%5000s' none all hermon connectx report hardirq "$NETDEV")

@test configfs_mangled/mangled_values_are_refused_whole {
	local sim=$HCASIM/sim0 files file format before after i taken=0 refusals=0

	adapter_up sim0
	modprobe ib_dim
	mapfile -t files < <(find "$sim" -type f -perm -u+r | sort)
	RANDOM=$SEED
	for ((i = 0; i < WRITES; i++)); do
		file=${files[RANDOM % ${#files[@]}]}
		format=${PIECES[RANDOM % ${#PIECES[@]}]}
		while ((RANDOM % 3 == 0)); do
			format+=${PIECES[RANDOM % ${#PIECES[@]}]}
		done
		((i != WRITES / 2)) || echo 0 >"$sim/power"

		read -r before <"$file"
		# shellcheck disable=SC2059
		if printf -- "$format" 2>/dev/null >"$file"; then
			((++taken))
		elif [[ $format != *@('\n'|5000)* ]]; then
			# Those two make several writes, of which the first may be good.
			read -r after <"$file"
			same "$file after '$format'" "$before" "$after"
			((++refusals))
		fi
	done
	check "outcomes" "$taken > $WRITES / 20 && $refusals > $WRITES / 2"

	set_attributes "$sim" power=0 family=generic netdev="$NETDEV" power=1
	load dev=sim0 count=10
}
