# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every host-side script needs: paths, messages, the cache and the host's packages.

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
CACHE=${IB_DIM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ib_dim}
export TOP CACHE

say() {
	printf '==> %s\n' "$*" >&2
}

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

as_root() {
	if ((EUID == 0)); then
		"$@"
	else
		sudo "$@"
	fi
}

# quietly COMMAND...: keep its output in the cache's log, and show it if it fails.
quietly() {
	local said status=0

	said=$("$@" 2>&1) || status=$?
	mkdir -p "$CACHE"
	printf '$ %s\n%s\n' "$*" "$said" >>"$CACHE/setup.log"
	((status == 0)) || echo "$said" >&2
	return "$status"
}

# read_list FILE...: their lines, less comments.
read_list() {
	grep -hvE '^(#|$)' "$@"
}

# digest: a short name for what is on the standard input.
digest() {
	sha256sum | cut -c1-12
}

# need_packages NAME...: install those that are missing. Recommends are left
# out because some of them are daemons.
need_packages() {
	local name known missing=()

	known=$(dpkg-query -W -f '<${Package} ${db:Status-Status}>' "$@" 2>/dev/null) || true
	for name; do
		[[ $known == *"<$name installed>"* ]] || missing+=("$name")
	done
	((${#missing[@]})) || return 0

	say "Installing Debian packages: ${missing[*]}"
	mkdir -p "$CACHE"
	quietly as_root flock "$CACHE" apt-get update
	quietly as_root flock "$CACHE" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y --no-install-recommends "${missing[@]}"
}

# cached DIR BUILDER...: fill DIR by running "BUILDER... DIR", unless an
# earlier run finished doing so. An interrupted build starts again.
cached() {
	local dir=$1 lock
	shift

	mkdir -p "${dir%/*}"
	exec {lock}>"$dir.lock"
	flock "$lock"
	if [[ ! -e $dir/.complete ]]; then
		rm -rf "$dir"
		mkdir "$dir"
		"$@" "$dir"
		touch "$dir/.complete"
	fi
	exec {lock}>&-
}
