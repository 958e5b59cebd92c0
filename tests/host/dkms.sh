# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guests' DKMS, run on the host with all of its trees in the current folder.

private_dkms() (
	# It insists on being root, though it has no need to be.
	# shellcheck disable=SC2317
	id() { echo 0; }
	export -f id
	mkdir -p dkms-{tree,source,install}
	# With no signing program, DKMS makes no key in the host's /var/lib/dkms.
	sign_file=/nonexistent "$("$TOP/tools/guest/get-root")/usr/sbin/dkms" "$@" \
		--dkmstree "$PWD/dkms-tree" --sourcetree "$PWD/dkms-source" --installtree "$PWD/dkms-install"
)

# expect_skipped HEADERS REASON: whether the kernel or the package is installed first.
expect_skipped() {
	local release=${1##*/linux-headers-} status=0
	local kernel=(-k "$release" --kernelsourcedir "$1")

	make -s -C "$TOP" install-dkms DESTDIR="$PWD/package"
	private_dkms add package/usr/src/*

	# What a kernel's package runs.
	private_dkms autoinstall "${kernel[@]}" 2>&1 | tee said
	same "lines said" 1 "$(wc -l <said)"
	grep -E "^ib-dim: skipping Linux $release, .*($2)" said

	# What ours runs, which takes 77 for "skipped".
	private_dkms build "ib-dim/$(basename dkms-tree/ib-dim/[0-9]*)" "${kernel[@]}" 2>&1 | tee said || status=$?
	same "the status of dkms build" 77 "$status"
	grep -E "^ib-dim: skipping Linux $release, .*($2)" said
}
