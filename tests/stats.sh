# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# In a guest: reading files that have a row of "key value" pairs on each line.
# It is all plain bash, since starting a program is slow on the debug kernel.
#
# A VIEW is ib_dim's DEVICE/cq_stats, DEVICE/qp_stats or DEVICE/flight_recorder,
# hcasim's own DEVICE/cqs or DEVICE/qps, or any absolute path. A CONDITION is
# KEY=VALUE, KEY>NUMBER, or a KEY that must be present.

# field KEY ROW: set FIELD, or fail if there is none.
field() {
	[[ " $2 " == *" $1 "* ]] || return 1
	FIELD=" $2"
	local before=${FIELD%%" $1 "*}
	FIELD=${FIELD:${#before} + ${#1} + 2:128}
	FIELD=${FIELD%% *}
}

row_meets() {
	local row=$1 condition
	shift

	for condition; do
		field "${condition%%[=>]*}" "$row" || return 1
		case $condition in
		*=*) [[ $FIELD == "${condition#*=}" ]] ;;
		*'>'*) [[ $FIELD != *[!0-9]* ]] && ((FIELD > ${condition#*>})) ;;
		esac || return 1
	done
}

# select_rows VIEW CONDITION...: set ROWS.
select_rows() {
	local path=/sys/kernel/debug/ib_dim/$1 text row

	case $1 in
	/*) path=$1 ;;
	*/[cq][qp]s) path=/sys/kernel/debug/hcasim/$1 ;;
	esac
	[[ -r $path ]] || return 1
	text=$(<"$path")
	ROWS=()
	while IFS= read -r row; do
		[[ ! $row ]] || ! row_meets "$row" "${@:2}" || ROWS+=("$row")
	done <<<"$text"
}

# values KEY VIEW CONDITION...
values() {
	local row

	select_rows "${@:2}" "$1" || return 1
	for row in "${ROWS[@]}"; do
		field "$1" "$row"
		printf '%s\n' "$FIELD"
	done
}

# sum_up KEY VIEW CONDITION...: set SUM.
sum_up() {
	local row

	SUM=0
	select_rows "${@:2}" "$1" || return 1
	for row in "${ROWS[@]}"; do
		field "$1" "$row"
		SUM=$((SUM + FIELD))
	done
}

total() {
	sum_up "$@" && echo "$SUM"
}

# has_rows NUMBER VIEW CONDITION...: exactly so many, or with + at least one.
has_rows() {
	select_rows "${@:2}" && [[ $1 == + && ${#ROWS[@]} != 0 || ${#ROWS[@]} == "$1" ]]
}

# expect_rows NUMBER VIEW CONDITION...
expect_rows() {
	has_rows "$@" && return
	select_rows "$2" && printf '%s\n' "${ROWS[@]}" >&2
	fail "expected $1 rows with '${*:3}' in $2"
}

# await_rows NUMBER VIEW CONDITION...
await_rows() {
	wait_until has_rows "$@" || expect_rows "$@"
}

total_reaches() {
	sum_up "${@:2}" && ((SUM >= $1))
}

# await_growth AMOUNT KEY VIEW CONDITION...
await_growth() {
	sum_up "${@:2}"
	wait_until total_reaches $((SUM + $1)) "${@:2}"
}
