# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's packages as files in the cache. apt keeps its state there too, so this
# needs no root rights, and what the host has installed makes no difference.

# shellcheck source=tools/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Point this process's apt at fresh lists of the host's sources, of which only
# Debian's own count.
use_debian_12() {
	local state=$CACHE/apt/12

	mkdir -p "$state/lists/partial"
	printf 'Package: *\nPin: release o=%s\nPin-Priority: %s\n\n' Debian 500 '*' -1 >"$state/preferences"
	cat >"$state/apt.conf" <<-EOF
		Dir::State "$state";
		Dir::State::status "/dev/null";
		Dir::Cache "$state";
		Dir::Etc::preferences "$state/preferences";
		Dir::Etc::preferencesparts "/dev/null";
		APT::Sandbox::User "$(id -un)";
	EOF
	export APT_CONFIG=$state/apt.conf
	quietly flock "$state" apt-get update
}

# unpack_packages DIR NAME...: with no maintainer script run.
unpack_packages() {
	local dir=$1 debs deb
	shift

	mkdir -p "$dir"
	debs=$(mktemp -d "$dir/debs.XXXXXX")
	quietly env -C "$debs" apt-get download "$@"
	for deb in "$debs"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -C "$dir" -x --keep-directory-symlink
	done
	rm -r "$debs"
}

# unpack_system DIR NAME...: those packages and all that they depend on, with /usr merged.
unpack_system() {
	local dir=$1 closure
	shift

	mkdir -p "$dir"/usr/{bin,sbin,lib,lib64}
	ln -s usr/{bin,sbin,lib,lib64} "$dir"
	closure=$(apt-get install --simulate --no-install-recommends "$@" | awk '$1 == "Inst" { print $2 }')
	# shellcheck disable=SC2086
	unpack_packages "$dir" $closure
}
