/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A snapshot of one object: keys and values, in order. It points at nothing,
 * so it outlives the object and whichever module described it. Every view is
 * a way of printing rows.
 */
#ifndef IB_DIM_ROW_H
#define IB_DIM_ROW_H

#include <linux/compiler.h>
#include <linux/types.h>

#define IB_DIM_ROW_MAX_FIELDS 72
#define IB_DIM_ROW_STRING_BYTES 1536

enum ib_dim_field_type {
	IB_DIM_FIELD_UNKNOWN,
	IB_DIM_FIELD_NUMBER,
	IB_DIM_FIELD_TEXT,	/* any bytes: each view must escape it */
};

struct ib_dim_field {
	u64 number;
	u16 key_at;		/* in the row's strings */
	u16 text_at;
	u8 type;
};

struct ib_dim_row {
	u16 nr_fields;
	u16 string_bytes;
	struct ib_dim_field fields[IB_DIM_ROW_MAX_FIELDS];
	char strings[IB_DIM_ROW_STRING_BYTES];
};

static inline void ib_dim_row_clear(struct ib_dim_row *row)
{
	row->nr_fields = 0;
	row->string_bytes = 0;
}

void ib_dim_row_unknown(struct ib_dim_row *row, const char *key);
void ib_dim_row_number(struct ib_dim_row *row, const char *key, u64 number);
void ib_dim_row_text(struct ib_dim_row *row, const char *key, const char *text);
void ib_dim_row_name(struct ib_dim_row *row, const char *key,
		     const char *const *names, size_t nr_names, int value);
__printf(3, 4)
void ib_dim_row_printf(struct ib_dim_row *row, const char *key,
		       const char *format, ...);

#endif /* IB_DIM_ROW_H */
