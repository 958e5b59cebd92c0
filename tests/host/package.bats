# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: host
# Packages and clones, installed in a guest that does not use the checkout's build.
#
# Emulation is too slow to compile in, so DKMS builds here, in a private tree,
# and the guest's DKMS installs the result. With DKMS_IN_GUEST set, as by
# "make test-dkms", the guest compiles too.

# shellcheck source=tests/host/setup.sh
. "$BATS_TEST_DIRNAME/setup.sh"

# shellcheck source=tests/host/dkms.sh
. "$BATS_TEST_DIRNAME/dkms.sh"

# stage_dkms_build {MODULE/VERSION|SOURCE} KERNEL: leave in guest/ a finished build, or headers.
stage_dkms_build() {
	local kernel release

	kernel=$("$TOP/tools/guest/get-kernel" "$2")
	release=$(basename "$kernel"/lib/modules/*)
	if [[ ${DKMS_IN_GUEST-} ]]; then
		echo "$kernel" >guest/kernel-path
		mkdir guest/kernel
		cp -a "$kernel"/{build,usr} guest/kernel
		return
	fi

	private_dkms build "$1" -k "$release" --kernelsourcedir "$kernel/build"
	cp -a dkms-tree/ib-dim/*/"$release" guest/built
}

# install_in_guest KERNEL ROUTE
install_in_guest() {
	"$TOP/tools/guest/run" -k "$1" -c 2 -t 3000 -o "$PWD/guest" tests/package/lifecycle "$2"
}

@test package/debs_are_clean {
	"$TOP/packaging/build-debs" "$PWD"
	lintian --allow-root --fail-on error,warning,info ./*.changes
	same packages 'ib-dim-dkms ibdim' "$(printf '%s\n' ./*.deb | grep -oP '/\K[^_]+' | sort | xargs)"
	same version "ibdim $(dpkg-deb -f ibdim_*.deb Version)" "$(ibdim -V)"
	grep -qx "## $(dpkg-deb -f ibdim_*.deb Version)" "$TOP/CHANGELOG.md"
	same "sources of other modules" '' "$(dpkg-deb -c ib-dim-dkms_*.deb | grep -E 'hcasim|load/' || true)"
}

@test package/deb_installs_on_6_12 {
	"$TOP/packaging/build-debs" "$PWD/guest"
	dpkg-deb -x guest/ib-dim-dkms_*.deb deb
	private_dkms add deb/usr/src/*
	stage_dkms_build "ib-dim/$(dpkg-deb -f guest/ib-dim-dkms_*.deb Version)" 6.12
	install_in_guest 6.12 deb
}

@test package/clone_installs_on_6_1 {
	git clone -q "file://$TOP" guest/clone
	make -s -C guest/clone ibdim
	stage_dkms_build "$PWD/guest/clone" 6.1
	install_in_guest 6.1 clone
}

# As a kernel of the future might be.
@test package/a_kernel_that_lacks_something_is_skipped {
	local kernel

	kernel=$("$TOP/tools/guest/get-kernel" 6.1)
	mkdir kernel
	cp -a "$kernel/usr/src" kernel
	ln -s "$kernel/usr/lib" kernel
	sed -i "s|$kernel/usr/|$PWD/kernel/|" kernel/src/*-amd64/Makefile
	sed -i 's/(\*req_notify_cq)/(*arm_cq)/' kernel/src/*-common/include/rdma/ib_verbs.h
	expect_skipped "$PWD"/kernel/src/*-amd64 'no member named .*req_notify_cq'
}

@test package/destdir_keeps_an_admins_edits {
	local stage make=(make -s -C source DESTDIR="$PWD/a root")

	stage=$("$TOP/tools/guest/build" 6.12)/stage
	git clone -q "file://$TOP" source
	cp "$stage"/lib/modules/*/updates/ib_dim.ko source/drivers/core
	cp "$TOP/out/bin/ibdim" source/tools/ibdim

	"${make[@]}" install
	test -f "a root/lib/modules/$(basename "$stage"/lib/modules/*)/updates/ib_dim/ib_dim.ko"
	echo 'dev set a policy off' >"a root/etc/rdma/ibdim.conf"
	"${make[@]}" install
	"${make[@]}" uninstall
	same "what is left" "a root/etc/rdma/ibdim.conf" "$(find "a root" -type f)"
	same "the edit" 'dev set a policy off' "$(cat "a root/etc/rdma/ibdim.conf")"
}
