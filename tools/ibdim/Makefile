# SPDX-License-Identifier: GPL-2.0
#
# O= names another folder for what is built.

O ?= .
TOP := ../..
LIBRARIES := libnl-genl-3.0 json-c smartcols
SOURCES := $(wildcard *.c)
VERSION := $(shell sed -n 's/^PACKAGE_VERSION=//p' $(TOP)/dkms.conf)

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
flags = -std=gnu2x -Wall -Wextra -Werror -D_GNU_SOURCE -I$(TOP)/include/uapi \
	-DVERSION='$(VERSION)' $(shell $(PKG_CONFIG) --cflags $(LIBRARIES))

$(O)/ibdim: $(SOURCES) $(wildcard *.h $(TOP)/include/uapi/rdma/*.h) $(TOP)/dkms.conf Makefile
	@$(PKG_CONFIG) --exists $(LIBRARIES) || { echo "ibdim needs pkg-config, libnl-genl-3, \
	json-c and libsmartcols; Debian's packages are in $(CURDIR)/packages.list" >&2; exit 1; }
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(SOURCES) \
		$(shell $(PKG_CONFIG) --libs $(LIBRARIES))

.PHONY: clean
clean:
	$(RM) $(O)/ibdim
