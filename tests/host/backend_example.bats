# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bats
# guests: host

# shellcheck source=tests/host/setup.sh
. "$BATS_TEST_DIRNAME/setup.sh"

@test backend_example/the_manuals_back_end_builds {
	local kernel

	kernel=$("$TOP/tools/guest/get-kernel" 6.12)
	# shellcheck disable=SC2016
	sed -n '/^```c$/,/^```$/{/^```/!p}' "$TOP/Documentation/backends.md" >ib_dim_hns.c
	printf '%s\n' 'obj-m += ib_dim_hns.o' "ccflags-y += -I$TOP/include -Werror" >Kbuild
	make -s -C "$kernel/build" M="$PWD" CONFIG_DEBUG_INFO_BTF_MODULES= modules
	same "its alias" ib-dim-driver-12 "$(/sbin/modinfo -F alias ib_dim_hns.ko)"
}
