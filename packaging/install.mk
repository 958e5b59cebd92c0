# SPDX-License-Identifier: GPL-2.0
# Installing, for the top Makefile. Each install-* has its uninstall-*.

PREFIX ?= /usr/local
UDEVDIR ?= /lib/udev

VERSION = $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
CORE := drivers/core/ib_dim.ko
IBDIM := tools/ibdim/ibdim

# The kernel that the modules were built for, or else the running one.
release = $(firstword $(if $(wildcard $(CORE)),$(shell /sbin/modinfo -F vermagic $(CORE))) \
		      $(shell uname -r))
module_dir = $(DESTDIR)/lib/modules/$(release)/updates/ib_dim
source_dir = $(DESTDIR)/usr/src/ib-dim-$(VERSION)
share_dir = $(DESTDIR)$(PREFIX)/share
rules_dir = $(DESTDIR)$(UDEVDIR)/rules.d
etc_dir = $(DESTDIR)/etc/rdma

depmod = $(if $(DESTDIR),,/sbin/depmod $(release))
# An admin's edits outlive both installing and uninstalling.
install_config = test -e "$(2)" || install -D -m 644 $(1) "$(2)"
uninstall_config = ! cmp -s $(1) "$(2)" || rm "$(2)"

PARTS := modules dkms boot ibdim
.PHONY: install uninstall deb $(PARTS:%=install-%) $(PARTS:%=uninstall-%)

install: install-modules install-boot install-ibdim
uninstall: uninstall-modules uninstall-boot uninstall-ibdim

# Built only if missing, so that "sudo make install" needs no KDIR of its own.
$(CORE):
	$(MAKE) modules

$(IBDIM):
	$(MAKE) ibdim

# The software adapters go in too, as null_blk does; nothing ever loads them.
install-modules: $(CORE)
	find drivers -name '*.ko' -exec install -D -m 644 -t "$(module_dir)" {} +
	$(depmod)

uninstall-modules:
	rm -rf "$(module_dir)"
	$(depmod)

install-dkms:
	find dkms.conf Kbuild* include drivers/core $(wildcard drivers/hw) -type f ! -name '*.mod.c' \
		\( -name '*.[ch]' -o -name 'Kbuild*' -o -name dkms.conf \) \
		-exec install -D -m 644 {} "$(source_dir)/{}" \;
	install -D -m 644 -t "$(source_dir)/packaging" packaging/dkms-skip.sh

uninstall-dkms:
	rm -rf "$(source_dir)"

install-boot:
	install -D -m 644 -t "$(rules_dir)" packaging/90-ib-dim.rules
	$(call install_config,packaging/ib_dim.conf,$(etc_dir)/modules/ib_dim.conf)

uninstall-boot:
	rm -f "$(rules_dir)/90-ib-dim.rules"
	$(call uninstall_config,packaging/ib_dim.conf,$(etc_dir)/modules/ib_dim.conf)

install-ibdim: $(IBDIM)
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(IBDIM)
	install -D -m 644 -t "$(share_dir)/man/man8" tools/ibdim/ibdim.8
	install -D -m 644 -t "$(share_dir)/man/man5" tools/ibdim/ibdim.conf.5
	install -D -m 644 tools/ibdim/completion.bash "$(share_dir)/bash-completion/completions/ibdim"
	install -D -m 644 -t "$(share_dir)/doc/ibdim/examples" packaging/alerts.yml
	install -D -m 644 -t "$(rules_dir)" packaging/91-ibdim.rules
	sed -i 's|@PREFIX@|$(PREFIX)|' "$(rules_dir)/91-ibdim.rules"
	$(call install_config,packaging/ibdim.conf,$(etc_dir)/ibdim.conf)

uninstall-ibdim:
	rm -f "$(DESTDIR)$(PREFIX)/bin/ibdim" "$(rules_dir)/91-ibdim.rules" \
		"$(share_dir)/man/man8/ibdim.8" "$(share_dir)/man/man5/ibdim.conf.5" \
		"$(share_dir)/bash-completion/completions/ibdim"
	rm -rf "$(share_dir)/doc/ibdim"
	$(call uninstall_config,packaging/ibdim.conf,$(etc_dir)/ibdim.conf)

deb:
	@packaging/build-debs
