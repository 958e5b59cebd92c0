# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's packages as files in the cache. apt keeps its state there too, so this
# needs no root rights, and what the host has installed makes no difference.

# shellcheck source=tools/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# private_apt {get|cache} ARGUMENT...: as chosen by the last use_debian_*. Never
# export APT_CONFIG: an install on the host would take packages from these lists.
private_apt() {
	APT_CONFIG=$apt_state/apt.conf "apt-$1" "${@:2}"
}

# use_apt_state NAME PREFERENCES SETTING...: and refresh its lists.
use_apt_state() {
	local lock

	apt_state=$CACHE/apt/$1
	mkdir -p "$apt_state/lists/partial"
	exec {lock}<"$apt_state"
	flock "$lock"
	echo "$2" >"$apt_state/preferences"
	printf '%s "%s";\n' Dir::State "$apt_state" Dir::State::status /dev/null Dir::Cache "$apt_state" \
		Dir::Etc::preferences "$apt_state/preferences" Dir::Etc::preferencesparts /dev/null \
		APT::Sandbox::User "$(id -un)" "${@:3}" >"$apt_state/apt.conf"
	quietly private_apt get update
	exec {lock}<&-
}

# use_debian_12 [ARCHITECTURE]: the host's sources, of which only Debian's own count.
use_debian_12() {
	local arch=${1-amd64}

	use_apt_state "12-$arch" "$(printf 'Package: *\nPin: release o=%s\nPin-Priority: %s\n\n' Debian 500 '*' -1)" \
		APT::Architecture "$arch" APT::Architectures "amd64,$arch"
}

# use_debian_suites SUITE...: from the mirror that the host has Debian 12 from.
# The first has precedence.
use_debian_suites() {
	local sources=$CACHE/apt/$1.list mirror suite

	use_debian_12
	# shellcheck disable=SC2016
	mirror=$(private_apt get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Codename: bookworm' | sed -n 1p)
	[[ $mirror ]] || die "apt has no mirror of Debian 12 among its sources"
	for suite; do
		echo "deb [arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
	done >"$sources"
	use_apt_state "$1" '' Dir::Etc::sourcelist "$sources" Dir::Etc::sourceparts /dev/null APT::Default-Release "$1"
}

# unpack_packages DIR NAME...: with no maintainer script run.
unpack_packages() {
	local dir=$1 debs deb
	shift

	mkdir -p "$dir"
	debs=$(mktemp -d "$dir/debs.XXXXXX")
	(cd "$debs" && quietly private_apt get download "$@")
	for deb in "$debs"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -C "$dir" -x --keep-directory-symlink
	done
	rm -r "$debs"
}

merge_usr() {
	mkdir -p "$1"/usr/{bin,sbin,lib,lib64}
	ln -sf usr/{bin,sbin,lib,lib64} "$1"
}

# unpack_system DIR NAME...: those packages and all that they depend on, with /usr merged.
unpack_system() {
	local dir=$1 closure
	shift

	merge_usr "$dir"
	closure=$(private_apt get install --simulate --no-install-recommends "$@" | awk '$1 == "Inst" { print $2 }')
	# shellcheck disable=SC2086
	unpack_packages "$dir" $closure
}
