// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>

#include "row.h"

/* The longest formatted value: an IPv6 address with its port and scope. */
#define FORMATTED_BYTES 80

static bool store(struct ib_dim_row *row, const char *string, u16 *at)
{
	ssize_t len = strscpy(row->strings + row->string_bytes, string,
			      sizeof(row->strings) - row->string_bytes);

	if (len < 0)
		return false;
	*at = row->string_bytes;
	row->string_bytes += len + 1;
	return true;
}

/* A field that does not fit is left out whole. */
static void add(struct ib_dim_row *row, const char *key,
		enum ib_dim_field_type type, u64 number, const char *text)
{
	struct ib_dim_field field = { .type = type, .number = number };

	if (row->nr_fields == IB_DIM_ROW_MAX_FIELDS ||
	    !store(row, key, &field.key_at) ||
	    (text && !store(row, text, &field.text_at))) {
		pr_warn_once("no room in a row for '%s'\n", key);
		return;
	}
	row->fields[row->nr_fields++] = field;
}

void ib_dim_row_unknown(struct ib_dim_row *row, const char *key)
{
	add(row, key, IB_DIM_FIELD_UNKNOWN, 0, NULL);
}

void ib_dim_row_number(struct ib_dim_row *row, const char *key, u64 number)
{
	add(row, key, IB_DIM_FIELD_NUMBER, number, NULL);
}

/* NULL is unknown. */
void ib_dim_row_text(struct ib_dim_row *row, const char *key, const char *text)
{
	add(row, key, text ? IB_DIM_FIELD_TEXT : IB_DIM_FIELD_UNKNOWN, 0, text);
}

/* A value that has no name is unknown. */
void ib_dim_row_name(struct ib_dim_row *row, const char *key,
		     const char *const *names, size_t nr_names, int value)
{
	ib_dim_row_text(row, key,
			value >= 0 && value < nr_names ? names[value] : NULL);
}

void ib_dim_row_printf(struct ib_dim_row *row, const char *key,
		       const char *format, ...)
{
	char text[FORMATTED_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	ib_dim_row_text(row, key, text);
}
