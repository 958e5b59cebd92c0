// SPDX-License-Identifier: GPL-2.0
/* Running a file: "-b", and "apply" for the settings file. */
#include <errno.h>
#include <string.h>

#include "actions.h"
#include "kernel.h"
#include "script.h"
#include "text.h"

#define SETTINGS_PATH "/etc/rdma/ibdim.conf"

static bool run_line(const struct command *command, bool check_only)
{
	if (command->action == ACTION_CHANGE)
		return kernel_change(command, check_only);
	if (!check_only)
		return run_show(command);
	return kernel_dump(command->request == IB_DIM_CMD_EVENT_GET ?
			   IB_DIM_CMD_EVENT_GET : IB_DIM_CMD_DEV_GET,
			   command->args[KW_DEV].text, NULL, NULL);
}

static bool run_lines(const struct script *script, bool check_only)
{
	size_t i;

	for (i = 0; i < script->nr_commands; i++) {
		complain_about(script->name, script->commands[i].line);
		if (!run_line(&script->commands[i], check_only))
			return false;
	}
	complain_about(NULL, 0);
	return true;
}

/* The kernel too passes every line before the first takes effect. */
static bool run_script(const struct script *script)
{
	return run_lines(script, true) && run_lines(script, false);
}

bool run_batch(const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "r") : stdin;
	struct script script;
	bool ok;

	if (!file)
		return complain("%s: %m", path);
	ok = script_read(&script, path, file) && run_script(&script);
	script_free(&script);
	fclose(file);
	return ok;
}

static bool holds_only_settings(const struct script *script)
{
	size_t i;

	for (i = 0; i < script->nr_commands; i++) {
		if (script->commands[i].request != IB_DIM_CMD_DEV_SET) {
			complain_about(script->name, script->commands[i].line);
			return complain("only 'dev set' lasts from one boot to the next");
		}
	}
	return true;
}

static bool is_present(json_object *devices, const char *name)
{
	json_object *device;

	for_each_row(device, devices)
		if (row_is(device, "dev", name))
			return true;
	return false;
}

/* udev may have renamed @only already; the new name gets an event of its own. */
static bool keep_present_devices(struct script *script, const char *only)
{
	json_object *devices = kernel_rows(IB_DIM_CMD_DEV_GET, NULL);
	size_t i, kept = 0;

	if (!devices)
		return false;
	for (i = 0; i < script->nr_commands; i++) {
		const char *name = script->commands[i].args[KW_DEV].text;

		if (only && strcmp(name, only))
			continue;
		complain_about(script->name, script->commands[i].line);
		if (is_present(devices, name))
			script->commands[kept++] = script->commands[i];
		else
			complain("skipped, since there is no device %s now", name);
	}
	script->nr_commands = kept;
	json_object_put(devices);
	return true;
}

bool run_apply(const struct command *command)
{
	FILE *file = fopen(SETTINGS_PATH, "r");
	struct script script;
	bool ok;

	if (!file)
		return errno == ENOENT || complain("%s: %m", SETTINGS_PATH);
	ok = script_read(&script, SETTINGS_PATH, file) && holds_only_settings(&script) &&
	     keep_present_devices(&script, command->args[KW_DEV].text) &&
	     run_script(&script);
	script_free(&script);
	fclose(file);
	return ok;
}
