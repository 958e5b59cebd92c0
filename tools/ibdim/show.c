// SPDX-License-Identifier: GPL-2.0
/* "show" and "monitor": filter rows and print each as it arrives. */
#include <stdlib.h>
#include <string.h>

#include "actions.h"
#include "kernel.h"
#include "text.h"

struct listing {
	const struct command *command;
	size_t printed;
};

static bool number_is(const json_object *row, const char *key, uint32_t number)
{
	return row_has(row, key) && row_number(row, key) == number;
}

static bool passes(const json_object *row, enum keyword_id id,
		   const struct argument *wanted)
{
	const char *key = keywords[id].name;

	if (id == KW_CQN && row_has(row, "lqpn"))
		return number_is(row, "send-cqn", wanted->number) ||
		       number_is(row, "recv-cqn", wanted->number);
	if (id == KW_TYPE || id == KW_STATE)
		return !strcasecmp(row_text(row, key), wanted->text);
	if (keywords[id].kind == VALUE_NUMBER)
		return number_is(row, key, wanted->number);
	if (keywords[id].kind == VALUE_TEXT)
		return row_is(row, key, wanted->text);
	return row_has(row, key);
}

static bool passes_all(const json_object *row, const struct command *command)
{
	enum keyword_id id;

	for (id = 0; id < NR_KEYWORDS; id++)
		if (command->args[id].text && !passes(row, id, &command->args[id]))
			return false;
	return true;
}

/* An ordinary user gets a pid alone, and may look it up as "rdma" does. */
static void name_process(json_object *row)
{
	char path[48], comm[64];
	size_t len;
	FILE *file;

	if (!row_has(row, "pid") || row_has(row, "comm"))
		return;
	sprintf(path, "/proc/%llu/comm", row_number(row, "pid"));
	file = fopen(path, "r");
	if (!file)
		return;
	len = fread(comm, 1, sizeof(comm), file);
	if (len)
		json_object_object_add(row, "comm", json_object_new_string_len(comm, len - 1));
	fclose(file);
}

static void show_row(json_object *row, void *context)
{
	struct listing *listing = context;

	name_process(row);
	if (!passes_all(row, listing->command))
		return;
	if (options.json)
		putchar(listing->printed++ ? ',' : '[');
	print_row(row);
	if (!options.json)
		putchar('\n');
}

static void note_rights(json_object *device, void *withheld)
{
	*(bool *)withheld |= !row_has(device, "completions");
}

/* A filter on a key that the kernel withholds would match nothing, and look like good news. */
static bool may_filter(const struct command *command)
{
	const struct argument *args = command->args;
	bool withheld = false;

	if (command->request != IB_DIM_CMD_QP_GET || !(args[KW_STALLED].text || args[KW_CQN].text))
		return true;
	return kernel_dump(IB_DIM_CMD_DEV_GET, args[KW_DEV].text, note_rights, &withheld) &&
	       (!withheld || complain_of_rights());
}

bool run_show(const struct command *command)
{
	struct listing listing = { .command = command };

	if (!may_filter(command) ||
	    !kernel_dump(command->request, command->args[KW_DEV].text, show_row, &listing))
		return false;
	if (options.json)
		puts(listing.printed ? "]" : "[]");
	return true;
}

static void monitor_row(json_object *row, void *command)
{
	if (!passes_all(row, command))
		return;
	print_row(row);
	putchar('\n');
	if (fflush(stdout)) {
		complain("cannot write: %m");
		exit(EXIT_FAILURE);
	}
}

bool run_monitor(const struct command *command)
{
	/* Asking for past events checks the device's name and the user's rights. */
	return kernel_dump(IB_DIM_CMD_EVENT_GET, command->args[KW_DEV].text, NULL, NULL) &&
	       kernel_listen(monitor_row, (void *)command);
}
