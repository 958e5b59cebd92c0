# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Starting guests and judging how they ended, for any number of them at once:
#
#   guest_options TEXT "$@"; guest_prepare; guest_start DIR COMMAND...; guest_finish DIR
#
# No guest outlives the script. This file owns the trap on EXIT.

# shellcheck source=tools/guest/image.sh
. "$(dirname "${BASH_SOURCE[0]}")/image.sh"

KERNEL_COMPLAINT='WARNING:|BUG:|Oops|Kernel panic|UBSAN:|INFO: (task|rcu|trying)|detected stall|ODEBUG:'

# Programs start three times as fast at fixed addresses, where QEMU has translated them.
KERNEL_WORDS='loglevel=5 panic=-1 oops=panic panic_on_warn=1 no_timer_check norandmaps'

declare -A guest_pids

# guest_usage DESCRIPTION
guest_usage() {
	cat >&2 <<-EOF
		usage: ${0##*/} [-k KERNEL] [-c CPUS] [-i] [-t SECONDS] [-o DIR] [-a ARGS] COMMAND...

		$1
		The checkout is /src, read-only; modprobe finds the project's modules.

		  -k  6.12 (the default), 6.1, newest, rt, arm64 or debug
		  -c  number of CPUs (1)
		  -i  counted time: one instruction takes one nanosecond
		  -t  the longest that a guest may run (600)
		  -o  keep the guest's /out, and its kernel log, in DIR
		  -a  more words for the kernel's command line

		The status is COMMAND's, or 1 after a kernel warning, a leak or a hang.
	EOF
	exit 2
}

# guest_options DESCRIPTION ARGUMENT...: set the GUEST_* variables from a command line.
guest_options() {
	local description=$1 option OPTIND
	shift

	GUEST_KERNEL=6.12 GUEST_CPUS=1 GUEST_COUNTED='' GUEST_TIMEOUT_S=600 GUEST_OUT='' GUEST_APPEND=''
	while getopts k:c:it:o:a: option; do
		case $option in
		k) GUEST_KERNEL=$OPTARG ;;
		c) GUEST_CPUS=$OPTARG ;;
		i) GUEST_COUNTED=y ;;
		t) GUEST_TIMEOUT_S=$OPTARG ;;
		o) GUEST_OUT=$OPTARG ;;
		a) GUEST_APPEND=$OPTARG ;;
		*) guest_usage "$description" ;;
		esac
	done
	GUEST_COMMAND=("${@:OPTIND}")
	((${#GUEST_COMMAND[@]})) || guest_usage "$description"
}

guest_clean_up() {
	# Waiting for them here keeps bash from announcing their deaths.
	((${#guest_pids[@]} == 0)) || { kill -KILL "${guest_pids[@]}" || true; wait "${guest_pids[@]}"; } 2>/dev/null || true
	rm -rf "$GUEST_SCRATCH"
}

# Set what depends on the architecture: QEMU's package, and its command.
guest_choose_machine() {
	if [[ $GUEST_KERNEL == arm64 ]]; then
		guest_qemu_package=qemu-system-arm guest_ports='console=ttyAMA0 output=ttyS0'
		guest_machine=(qemu-system-aarch64 -machine virt -cpu cortex-a57
			-serial chardev:console -device 'pci-serial,chardev=output')
	else
		# Emulated cmpxchg16b now and then corrupts the flags. Counted time charges
		# "rep stosb" for each byte. With rdrand, nothing waits for the random pool.
		guest_qemu_package=qemu-system-x86 guest_ports='console=ttyS0 output=ttyS1'
		guest_machine=(qemu-system-x86_64 -machine q35 -cpu 'qemu64,-cx16,-erms,+rdrand'
			-serial chardev:console -serial chardev:output)
	fi
}

# Build what guests boot from. GUEST_SCRATCH is a folder that goes when the script ends.
guest_prepare() {
	guest_choose_machine
	need_packages "$guest_qemu_package"
	guest_boot=$("$TOP/tools/guest/build" "$GUEST_KERNEL")
	guest_pids=()
	GUEST_SCRATCH=$(mktemp -d)
	trap guest_clean_up EXIT
	: "${GUEST_OUT:=$GUEST_SCRATCH/out}"
	# Of out/, guests need only the tests' programs.
	make_image "$GUEST_SCRATCH/src.img" "$TOP" --exclude-path=.git \
		--exclude-regex='^out/([^b]|b[^i]|bi[^n])' --exclude-regex='\.k?o$'
}

# guest_add_image PCI-SLOT FILE: as memory, so that reading it never waits for the host,
# or as a disk for a guest that cannot map it.
guest_add_image() {
	if [[ $GUEST_KERNEL == @(debug|arm64) ]]; then
		qemu+=(-drive "if=none,format=raw,readonly=on,id=image$1,file=${2//,/,,}"
			-device "virtio-blk-pci,drive=image$1,addr=$1")
	else
		qemu+=(-object "memory-backend-file,id=image$1,mem-path=${2//,/,,},size=$(stat -Lc %s "$2")"
			-device "virtio-pmem-pci,memdev=image$1,addr=$1")
	fi
}

# guest_start DIR COMMAND...: in the background, with DIR as its /out and its output
# on ours. The array QEMU_ARGUMENTS is added to QEMU's, so a -serial in it is ttyS2.
# QEMU_PRELOAD is LD_PRELOAD for QEMU alone.
guest_start() {
	local out=$1 qemu
	shift

	mkdir -p "$out"
	rm -f "$out"/{status,leaks}
	echo "${*@Q}" >"$out/command"

	qemu=("${guest_machine[@]}" -smp "$GUEST_CPUS" -m '2G,maxmem=8G'
		-nodefaults -nic none -display none -no-reboot
		-kernel "$guest_boot/vmlinuz" -initrd "$guest_boot/initramfs"
		-append "$guest_ports $KERNEL_WORDS $GUEST_APPEND"
		-virtfs "local,mount_tag=out,path=${out//,/,,},security_model=none,multidevs=remap"
		-chardev "file,id=console,path=${out//,/,,}/kernel.log" -chardev 'stdio,id=output')
	if [[ $GUEST_COUNTED ]]; then
		qemu+=(-accel tcg -icount 'shift=0,sleep=off')
	else
		qemu+=(-accel 'tcg,thread=multi')
	fi
	guest_add_image 10 "$guest_boot/usr.img"
	guest_add_image 11 "$guest_boot/stage.img"
	guest_add_image 12 "$GUEST_SCRATCH/src.img"

	# Each process dies with its parent, even with one that had no time to clean up.
	setpriv --pdeathsig KILL timeout --foreground --signal KILL "$GUEST_TIMEOUT_S" \
		setpriv --pdeathsig KILL env LD_PRELOAD="${QEMU_PRELOAD-}" \
		"${qemu[@]}" "${QEMU_ARGUMENTS[@]}" </dev/null &
	guest_pids[$out]=$!
}

# guest_failed DIR REASON
guest_failed() {
	tail -n 100 "$1/kernel.log" >&2
	die "$2"
}

# guest_finish DIR: wait for that guest and return its command's status. If the guest
# itself went wrong, end the script.
guest_finish() {
	local out=$1 status=0

	wait "${guest_pids[$out]}" || status=$?
	unset 'guest_pids[$out]'
	((status != 137)) || guest_failed "$out" "the guest did not finish within $GUEST_TIMEOUT_S s"
	((status == 0)) || guest_failed "$out" "QEMU failed with status $status"
	! grep -qE "$KERNEL_COMPLAINT" "$out/kernel.log" || guest_failed "$out" "the guest's kernel complained"
	[[ -s $out/status ]] || guest_failed "$out" "the guest stopped without a result"
	if [[ -s $out/leaks ]]; then
		cat "$out/leaks" >&2
		die "the guest's kernel leaked memory"
	fi
	return "$(<"$out/status")"
}
