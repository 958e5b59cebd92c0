# SPDX-License-Identifier: GPL-2.0
# Programs that tests run; tests/prepare builds them into O=.

IBDIM := ../../tools/ibdim
UAPI := ../../include/uapi/rdma/ib_dim_netlink.h
FLAGS := -std=gnu2x -O1 -g -Wall -Wextra -Werror -D_GNU_SOURCE -I../../include/uapi

all: $(addprefix $(O)/,netlink-client netlink-client-32 netlink-mangle fuzz-script)

$(O)/netlink-%: netlink_%.c raw_netlink.h $(UAPI)
	$(CC) $(FLAGS) -o $@ $<

# The kernel's asm/ headers serve both sizes, but Debian keeps them with the 64-bit ones.
$(O)/netlink-client-32: netlink_client.c raw_netlink.h $(UAPI)
	$(CC) $(FLAGS) -m32 -static -idirafter /usr/include/x86_64-linux-gnu -o $@ $<

$(O)/fuzz-script: fuzz_script.c $(addprefix $(IBDIM)/,script.c command.c text.c) \
		$(wildcard $(IBDIM)/*.h) $(UAPI)
	clang $(FLAGS) -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-I$(IBDIM) -o $@ $(filter %.c,$^)
