# SPDX-License-Identifier: GPL-2.0
#
# Run by ./build, which sets O, QEMU_HEADERS, QEMU_PACKAGE and MLX5_HEADERS.

SOURCES := $(wildcard */*.c)
OBJECTS := $(SOURCES:%.c=$(O)/%.o)

# QEMU's own headers set off the two warnings that are left out.
CFLAGS := -std=gnu11 -O2 -g -fPIC -fvisibility=hidden -fno-strict-aliasing -MMD -MP \
	-Wall -Wextra -Wno-unused-parameter -Wno-sign-compare -Werror
CPPFLAGS := -D_GNU_SOURCE -iquote . -isystem $(QEMU_HEADERS) -idirafter $(MLX5_HEADERS) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0)) \
	-D'DECLARE_FLEX_ARRAY(type, name)=type name[0]' -DQEMU_PACKAGE='"$(QEMU_PACKAGE)"'

# Renamed into place, since a guest may be running on the old one.
$(O)/connectx.so: $(OBJECTS)
	$(CC) -shared -o $@.new $^
	mv $@.new $@

$(O)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

-include $(OBJECTS:.o=.d)
