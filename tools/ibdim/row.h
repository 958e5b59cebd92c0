/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A row is a JSON object of the kernel's fields, in the kernel's order, with
 * null for unknown. Any key may be absent, and any other may be present.
 */
#ifndef IBDIM_ROW_H
#define IBDIM_ROW_H

#include <stdbool.h>
#include <stdint.h>
#include <json.h>

struct options {
	bool json, pretty, details;
};

extern struct options options;

#define for_each_row(row, rows)						\
	for (size_t row##_at = 0;					\
	     ((row) = json_object_array_get_idx(rows, row##_at)); row##_at++)

bool row_has(const json_object *row, const char *key);
/* An absent or unknown field is 0, or "". */
unsigned long long row_number(const json_object *row, const char *key);
const char *row_text(const json_object *row, const char *key);
bool row_is(const json_object *row, const char *key, const char *text);

void print_json(json_object *value);
/* As "key value" pairs or as JSON, without a newline. */
void print_row(json_object *row);

#endif /* IBDIM_ROW_H */
