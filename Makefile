# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: all modules clean demo test lint bench

all: modules

modules: | $(KDIR)
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

clean: | $(KDIR)
	$(MAKE) -C $(KDIR) M=$(CURDIR) clean

$(KDIR):
	$(error No kernel headers in $@: install them, or set KDIR)

demo:
	@tools/demo/run

test:
	@tests/run $(TESTS)

lint:
	@tools/lint

bench:
	@tools/bench/run
