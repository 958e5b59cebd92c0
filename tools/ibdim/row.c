// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "row.h"
#include "text.h"

struct options options;

/* Left out of text unless -d is given. In strcmp() order. */
static const char *const detail_keys[] = {
	"actuator", "hw-commands", "longest-hold-usecs", "port", "post-polls",
	"precise-timers", "recv-cq-state", "recv-cq-vector", "rq-completed", "rq-posted",
	"send-cq-state", "send-cq-vector", "sq-completed", "sq-posted",
	"sq-unsignalled", "srq-completed", "srq-posted", "stall-msecs", "vector",
};

bool row_has(const json_object *row, const char *key)
{
	return json_object_object_get(row, key);
}

unsigned long long row_number(const json_object *row, const char *key)
{
	return json_object_get_uint64(json_object_object_get(row, key));
}

const char *row_text(const json_object *row, const char *key)
{
	return json_object_get_string(json_object_object_get(row, key)) ?: "";
}

bool row_is(const json_object *row, const char *key, const char *text)
{
	return !strcmp(row_text(row, key), text);
}

void print_json(json_object *value)
{
	int flags = JSON_C_TO_STRING_NOSLASHESCAPE;

	if (options.pretty)
		flags |= JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
	put_utf8(must((void *)json_object_to_json_string_ext(value, flags)), stdout);
}

static int compare_keys(const void *key, const void *entry)
{
	return strcmp(key, *(const char *const *)entry);
}

static void print_pairs(json_object *row)
{
	const char *separator = "";
	json_object_iter field;

	json_object_object_foreachC(row, field) {
		if (!options.details &&
		    bsearch(field.key, detail_keys, ARRAY_SIZE(detail_keys),
			    sizeof(*detail_keys), compare_keys))
			continue;
		fputs(separator, stdout);
		separator = " ";
		put_word(field.key, stdout);
		putchar(' ');
		if (json_object_is_type(field.val, json_type_int))
			printf("%llu", (unsigned long long)json_object_get_uint64(field.val));
		else
			put_word(json_object_get_string(field.val) ?: "unknown", stdout);
	}
}

void print_row(json_object *row)
{
	if (options.json)
		print_json(row);
	else
		print_pairs(row);
}
