/* SPDX-License-Identifier: GPL-2.0 */
/* A file of commands. ibdim.conf(5) is the specification. */
#ifndef IBDIM_SCRIPT_H
#define IBDIM_SCRIPT_H

#include <stdio.h>

#include "command.h"

struct script {
	const char *name;
	char *text;		/* which the commands point into */
	struct command *commands;
	size_t nr_commands;
};

/* Return: false after complaining. Call script_free() either way. */
bool script_read(struct script *script, const char *name, FILE *stream);
void script_free(struct script *script);

#endif /* IBDIM_SCRIPT_H */
