# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every host-side script needs: paths, messages and Debian packages.

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
CACHE=${IB_DIM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ib_dim}
export TOP CACHE
# shellcheck disable=SC2034
GUEST_PACKAGES=(qemu-system-x86 fio iproute2 jq)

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

refresh_package_lists() {
	say "Refreshing the package lists"
	as_root apt-get update -qq >&2
}

# need_packages NAME...: install those that are missing. Recommends are left
# out because some of them are daemons.
need_packages() {
	local name missing=()

	for name; do
		[[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] ||
			missing+=("$name")
	done
	((${#missing[@]})) || return 0

	say "Installing Debian packages: ${missing[*]}"
	refresh_package_lists
	as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# unpack_packages DIR NAME...: unpack packages without installing them, for
# those that would change the host's boot or start a service.
unpack_packages() {
	local dir=$1 debs deb
	shift

	say "Downloading and unpacking: $*"
	mkdir -p "$dir"
	debs=$(mktemp -d "$dir/debs.XXXXXX")
	(cd "$debs" && apt-get download -o APT::Sandbox::User="$(id -un)" "$@" >&2)
	for deb in "$debs"/*.deb; do
		dpkg-deb -x "$deb" "$dir"
	done
	rm -r "$debs"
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
