// SPDX-License-Identifier: GPL-2.0
/* Getting into QEMU through LD_PRELOAD, and only into the one whose headers we have. */
#include "machine/preload.h"

#include <err.h>
#include <qapi/qapi-commands-control.h>
#include <qemu/module.h>

static GSList *types;

static void register_types(void)
{
	GSList *type;

	for (type = types; type; type = type->next)
		type_register_static(type->data);
}

/* QEMU's structures are private, and may change with any rebuild. */
static at_load void enter_qemu(void)
{
	const char *running = qmp_query_version(NULL)->package;

	/* QEMU cannot report an error this early. */
	if (strcmp(running, QEMU_PACKAGE))
		errx(1, "connectx: built for QEMU '%s', but this is '%s'", QEMU_PACKAGE, running);
	register_module_init(register_types, MODULE_INIT_QOM);
}

/* From a constructor. */
void preload_add_type(const TypeInfo *type)
{
	types = g_slist_append(types, (void *)type);
}

/* The headers are used without QEMU's configuration, which could change a layout. */
void preload_check_size(const char *type, size_t bytes)
{
	if (object_type_get_instance_size(type) != bytes)
		die("QEMU's %s has %zu bytes, not %zu", type,
		    object_type_get_instance_size(type), bytes);
}
