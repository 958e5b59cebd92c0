# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: all modules ibdim clean demo test torture lint bench

all: modules ibdim

modules: | $(KDIR)
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

ibdim:
	$(MAKE) -C tools/ibdim

clean: | $(KDIR)
	$(MAKE) -C tools/ibdim clean
	$(MAKE) -C $(KDIR) M=$(CURDIR) clean

$(KDIR):
	$(error No kernel headers in $@: install them, or set KDIR)

demo:
	@tools/demo/run

test:
	@tests/run $(TESTS)

torture:
	@tests/torture

lint:
	@tools/lint

bench:
	@tools/bench/run $(SETUPS)

.PHONY: test-dkms
test-dkms:
	@DKMS_IN_GUEST=y tests/run '^package/.*_installs|^old_kernel/' host host-5.10

.PHONY: test-arm64
test-arm64:
	@tests/run . arm64

include packaging/install.mk
