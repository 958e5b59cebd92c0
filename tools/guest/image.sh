# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The read-only file systems that a guest finds in its memory.

# shellcheck source=tools/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/common.sh"

# make_image FILE DIR [MKFS-OPTION...]: a running guest keeps the FILE that it had.
make_image() {
	mkfs.erofs --quiet --all-root -x-1 "${@:3}" "$1.new" "$2" >/dev/null
	# Linux maps persistent memory in whole huge pages.
	truncate -s %2M "$1.new"
	mv "$1.new" "$1"
}
