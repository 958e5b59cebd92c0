/* SPDX-License-Identifier: GPL-2.0 */
/* What commands do. Each returns false after complaining. */
#ifndef IBDIM_ACTIONS_H
#define IBDIM_ACTIONS_H

#include "command.h"

bool run_show(const struct command *command);
bool run_monitor(const struct command *command);
bool run_summary(void);
bool run_top(const struct command *command);
bool run_metrics(const struct command *command);
bool run_batch(const char *path);
bool run_apply(const struct command *command);

#endif /* IBDIM_ACTIONS_H */
