/* SPDX-License-Identifier: GPL-2.0 */
/* The grammar: from words to a checked command, without asking the kernel. */
#ifndef IBDIM_COMMAND_H
#define IBDIM_COMMAND_H

#include <stdbool.h>
#include <stdint.h>
#include <rdma/ib_dim_netlink.h>

enum keyword_id {
	KW_DEV,
	KW_CQN,
	KW_LQPN,
	KW_RQPN,
	KW_PID,
	KW_COMM,
	KW_TYPE,
	KW_STATE,
	KW_STALLED,
	KW_POLICY,
	KW_MAX_USECS,
	KW_USECS,
	KW_COUNT,
	KW_ACTUATOR,
	KW_STALL_MSECS,
	KW_LATENCY_BUDGET,
	KW_INTERVAL_MSECS,
	KW_FRAMES,
	NR_KEYWORDS
};

enum value_kind { VALUE_NONE, VALUE_TEXT, VALUE_NUMBER, VALUE_WORD };

struct keyword {
	const char *name;
	enum value_kind kind;
	uint32_t min, max;		/* of a number, or of a text's length */
	const char *const *words;	/* for the values from 1 to max */
	enum ib_dim_attr attr;		/* that carries it in a change */
	uint32_t bias;			/* added there, since 0 means "inherit" */
};

enum action {
	ACTION_HELP,
	ACTION_SUMMARY,
	ACTION_SHOW,
	ACTION_CHANGE,
	ACTION_TOP,
	ACTION_MONITOR,
	ACTION_METRICS,
	ACTION_APPLY,
};

struct command {
	enum action action;
	enum ib_dim_cmd request;
	const char *help_object, *help_verb;	/* NULL for all */
	unsigned int line;			/* in its file */
	struct argument {
		const char *text;	/* NULL if not given; points into the words */
		uint32_t number;
	} args[NR_KEYWORDS];
};

extern const struct keyword keywords[NR_KEYWORDS];

/* @words ends with NULL. Return: false after complaining. */
bool command_parse(struct command *command, char *const *words);
void command_help(const struct command *command);

#endif /* IBDIM_COMMAND_H */
