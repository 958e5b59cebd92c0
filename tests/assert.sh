# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What tests use both in a guest and on the host.

fail() {
	echo "$*" >&2
	exit 1
}

# check DESCRIPTION ARITHMETIC-EXPRESSION
check() {
	(($2)) || fail "$1: expected $2"
}

# same DESCRIPTION EXPECTED ACTUAL
same() {
	[[ $2 == "$3" ]] || fail "$1: expected '$2', got '$3'"
}

# one_line_error STATUS PATTERN COMMAND...: that status, nothing on stdout, and
# on stderr one line that matches the extended regular expression.
one_line_error() {
	local expected=$1 pattern=$2 status=0 said
	shift 2

	said=$({ "$@" | sed 's/^/\nstdout: /'; } 2>&1) || status=$?
	[[ $said =~ $pattern && $said != *$'\n'* ]] || fail "$* said '$said', not '$pattern'"
	same "the status of $*" "$expected" "$status"
}

# completions WORD...: what bash would offer for the last word of an ibdim command.
completions() {
	# shellcheck disable=SC2034
	local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY

	# shellcheck source=tools/ibdim/completion.bash
	. "${BASH_SOURCE[0]%/*}/../tools/ibdim/completion.bash"
	_ibdim
	echo "${COMPREPLY[*]}"
}
