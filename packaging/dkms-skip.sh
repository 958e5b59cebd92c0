# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Part of dkms.conf: skip a kernel that ib_dim does not build for, since a failed
# build would fail that kernel's installation. With backports, and with kernels yet
# to come, no version number tells which those are, so this tries the headers.

# first_build_error HEADERS: nothing if the modules build.
first_build_error() {
	local scratch llvm=()

	scratch=$(mktemp -d)
	cp -r "$(dirname "${BASH_SOURCE[0]}")"/../{Kbuild*,include,drivers} "$scratch"
	! grep -qs '^CONFIG_CC_IS_CLANG=y' "$1/.config" || llvm=(LLVM=1)
	LANGUAGE=en make -s -j"$(nproc)" -O -C "$1" M="$scratch" "${llvm[@]}" IB_DIM_PRODUCT_ONLY=y modules \
		>"$scratch/log" 2>&1 ||
		{ grep -im1 'error:' "$scratch/log" || head -n 1 "$scratch/log"; } | sed -E 's/^.*error: //i'
	rm -rf "$scratch"
}

# must_skip RELEASE HEADERS: one run of DKMS reads dkms.conf many times, so the
# verdict is kept for that run.
must_skip() {
	local state=$dkms_tree/$PACKAGE_NAME/$PACKAGE_VERSION error

	[[ -d $state && -d $2/include && ! -d $state/$1/$arch/module ]] || return 1
	if ! grep -qsF "$$ $1 " "$state/last-trial"; then
		error=$(first_build_error "$2")
		[[ ! $error ]] || echo "ib-dim: skipping Linux $1, for which it does not build: $error" >&2
		echo "$$ $1 ${error:+skip}" >"$state/last-trial"
	fi
	grep -q ' skip$' "$state/last-trial"
}

case $action in
build | install)
	! must_skip "$kernelver" "$kernel_source_dir" || BUILD_EXCLUSIVE_KERNEL='^$'
	;;
autoinstall | kernel_postinst)
	# Debian 12's DKMS takes an excluded kernel for a failure here. It also names
	# another kernel in a local kernelver, which hides the one being installed.
	release=$(unset kernelver && echo "$kernelver")
	! must_skip "$release" "$(_get_kernel_dir "$release")" || unset AUTOINSTALL
	;;
esac
