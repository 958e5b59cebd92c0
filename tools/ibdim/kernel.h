/* SPDX-License-Identifier: GPL-2.0 */
/* Talking to ib_dim.ko. A function that fails has complained. */
#ifndef IBDIM_KERNEL_H
#define IBDIM_KERNEL_H

#include "command.h"
#include "row.h"

/* To keep @row, take a reference. */
typedef void row_fn(struct json_object *row, void *context);

/* @dev is NULL for every device. */
bool kernel_dump(enum ib_dim_cmd request, const char *dev, row_fn *fn, void *context);
/* Return: an array of the rows, or NULL. */
json_object *kernel_rows(enum ib_dim_cmd request, const char *dev);
bool kernel_change(const struct command *command, bool check_only);
/* Returns only on failure, or when the module is unloaded. */
bool kernel_listen(row_fn *fn, void *context);
bool complain_of_rights(void);

#endif /* IBDIM_KERNEL_H */
