// SPDX-License-Identifier: GPL-2.0
#include "machine/knob.h"

#include <qemu/cutils.h>

static GData *by_name;

void knobs_add(const struct knob *list)
{
	for (; list->name; list++)
		g_datalist_set_data(&by_name, list->name, (void *)list);
}

/* Return: NULL, or what is wrong with @word. Without @values it is only checked. */
static char *obey(const char *word, GString *values)
{
	g_auto(GStrv) parts = g_strsplit(word, "=", 2);
	const struct knob *knob = g_datalist_get_data(&by_name, parts[0]);
	u64 value;

	if (!knob)
		return g_strdup_printf("error: there is no knob '%s'", parts[0]);
	if (!parts[1]) {
		if (values)
			g_string_append_printf(values, " %" PRIu64, *knob->value);
		return NULL;
	}

	if (!knob->max)
		return g_strdup_printf("error: %s can only be read", knob->name);
	if (qemu_strtou64(parts[1], NULL, 0, &value) || value < knob->min || value > knob->max)
		return g_strdup_printf("error: %s must be %" PRIu64 " to %" PRIu64,
				       knob->name, knob->min, knob->max);
	if (!values)
		return NULL;
	*knob->value = value;
	if (knob->changed)
		knob->changed();
	return NULL;
}

static char *obey_all(char **words, GString *values)
{
	char *error = NULL;

	for (; *words && !error; words++)
		if (**words)
			error = obey(*words, values);
	return error;
}

/*
 * @request is words of NAME=VALUE, which set, and of NAME, which read.
 *
 * Return: "ok" and the values read; or "error: " and why, with nothing changed.
 */
char *knobs_answer(const char *request)
{
	g_auto(GStrv) words = g_strsplit_set(request, " \t\r\n", 0);
	char *error = obey_all(words, NULL);
	GString *values;

	if (error)
		return error;
	values = g_string_new("ok");
	obey_all(words, values);
	return g_string_free(values, false);
}
