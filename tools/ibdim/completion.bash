# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Bash completion for ibdim. The grammar comes from its help.

# Print what may follow the words so far, one a line.
_ibdim_choices() {
	local ibdim=$1 last=${*: -1} objects='dev cq qp event' help
	shift

	if (($# == 0)); then
		"$ibdim" help | awk '/^ibdim ./ && !seen[$2]++ { print $2 } END { print "help" }'
	elif [[ $# == 1 && " $objects " == *" $1 "* ]]; then
		"$ibdim" "$1" help | awk '/^ibdim / { print $3 } END { print "help" }'
	elif [[ $last == dev || ($# == 2 && $1 == dev) ]]; then
		# Only plain names, since what is offered becomes part of a command.
		"$ibdim" dev show | awk '$2 ~ /^[[:alnum:]_.:-]+$/ { print $2 }'
	else
		[[ " $objects " == *" $1 "* ]] || set -- "$1"
		help=$("$ibdim" "${@:1:2}" help | sed '$d; 1s/^ibdim [a-z]*\( show\| set\| reset\)\?//')
		if [[ $help =~ [[\ ]"$last "([^]\ ]+) ]]; then
			tr '|' '\n' <<<"${BASH_REMATCH[1]}" | grep -x '[a-z]*'
		else
			grep -oE '(^| )\[?[a-z][a-z-]*( |])' <<<"${help// /  }" | tr -d '[] '
		fi
	fi
}

_ibdim() {
	local current=${COMP_WORDS[COMP_CWORD]} words=("${COMP_WORDS[@]:1:COMP_CWORD-1}") choice

	COMPREPLY=()
	if [[ ${COMP_WORDS[COMP_CWORD - 1]} == -b ]]; then
		compopt -o default
		return
	fi
	while [[ ${words[0]-} == -* ]]; do
		words=("${words[@]:1}")
	done
	while read -r choice; do
		[[ $choice != "$current"* ]] || COMPREPLY+=("$choice")
	done < <(if [[ $current == -* ]]; then
		printf '%s\n' -b -d -j -p -V
	else
		_ibdim_choices "${COMP_WORDS[0]}" "${words[@]}" 2>/dev/null
	fi)
}

complete -F _ibdim ibdim
