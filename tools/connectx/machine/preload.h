/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MACHINE_PRELOAD_H
#define MACHINE_PRELOAD_H

#include "machine/base.h"
#include <qom/object.h>

void preload_add_type(const TypeInfo *type);
void preload_check_size(const char *type, size_t bytes);

#endif /* MACHINE_PRELOAD_H */
