/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fields by the driver's own names. The kernel's mlx5_ifc.h gives each bit of a
 * command or context a byte, so offsetof() and sizeof() count big-endian bits.
 * The formats of the data path come from rdma-core's mlx5dv.h.
 */
#ifndef MLX5_FIELDS_H
#define MLX5_FIELDS_H

#include "machine/base.h"

#include <infiniband/mlx5dv.h>
#include <mlx5_ifc.h>

#define LAYOUT(type) struct mlx5_ifc_##type##_bits
#define SIZE(type) (sizeof(LAYOUT(type)) / 8)
#define BITS(type, name) \
	((struct field) { offsetof(LAYOUT(type), name), sizeof_field(LAYOUT(type), name) })

#define AT(type, base, name) ((u8 *)(base) + offsetof(LAYOUT(type), name) / 8)
#define GET(type, base, name) field_get(base, BITS(type, name))
#define SET(type, base, name, value) field_set(base, BITS(type, name), value)

/* A field is 64 bits wide, or lies within a 32-bit word. */
struct field {
	size_t bit;
	size_t width;
};

static inline u64 field_get(const void *base, struct field field)
{
	const u8 *word = base + field.bit / 32 * 4;
	int shift = 32 - field.bit % 32 - field.width;

	if (field.width == 64)
		return ldq_be_p(word);
	return extract32(ldl_be_p(word), shift, field.width);
}

static inline void field_set(void *base, struct field field, u64 value)
{
	u8 *word = base + field.bit / 32 * 4;
	int shift = 32 - field.bit % 32 - field.width;

	if (field.width == 64)
		stq_be_p(word, value);
	else
		stl_be_p(word, deposit32(ldl_be_p(word), shift, field.width, value));
}

#endif /* MLX5_FIELDS_H */
