// SPDX-License-Identifier: GPL-2.0
/* A libFuzzer target: whatever ibdim's parser accepts must be within limits. */
#include <assert.h>
#include <string.h>

#include "script.h"

static void check_argument(const struct keyword *keyword, const struct argument *arg)
{
	if (keyword->kind == VALUE_TEXT)
		assert(*arg->text && strlen(arg->text) < IB_DIM_DEV_NAME_BYTES);
	else if (keyword->kind != VALUE_NONE && strcasecmp(arg->text, "inherit"))
		assert(arg->number >= keyword->min && arg->number <= keyword->max);
}

static void check_command(const struct command *command)
{
	enum keyword_id id;

	assert(command->action == ACTION_SHOW || command->args[KW_DEV].text);
	for (id = 0; id < NR_KEYWORDS; id++) {
		if (!command->args[id].text)
			continue;
		check_argument(&keywords[id], &command->args[id]);
		assert(command->action == ACTION_SHOW || keywords[id].attr);
	}
}

int fuzz(const unsigned char *data, size_t size) __asm__("LLVMFuzzerTestOneInput");

int fuzz(const unsigned char *data, size_t size)
{
	FILE *stream = fmemopen((void *)data, size, "r");
	struct script script;
	size_t i;

	assert(stream);
	if (script_read(&script, "input", stream))
		for (i = 0; i < script.nr_commands; i++)
			check_command(&script.commands[i]);
	script_free(&script);
	fclose(stream);
	return 0;
}
