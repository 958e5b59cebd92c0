/* SPDX-License-Identifier: GPL-2.0 */
/* Numbered objects, and the rings that they keep in the guest's memory. */
#ifndef MLX5_OBJECT_H
#define MLX5_OBJECT_H

#include "mlx5/command.h"

struct table {
	u32 first;
	u32 limit;
	GDestroyNotify destroy;

	u32 next;
	GHashTable *objects;
};

u32 table_add(struct table *table, void *object);
void *table_find(const struct table *table, u32 number);
enum command_status table_remove(struct table *table, u32 number);
void tables_reset(void);
enum command_status answer_with_number(const struct command *command, u32 number);

struct pages {
	unsigned int shift;
	u32 first_offset;
	u32 count;
	u64 *addresses;
};

void pages_init(struct pages *pages, const struct command *command, const u8 *pas,
		u32 log_page_size, u32 page_offset);
u64 pages_address(const struct pages *pages, u64 offset);

/* A send or receive ring. */
struct ring {
	const struct pages *pages;
	u32 offset;
	unsigned int log_size;
	unsigned int log_stride;
	u64 doorbell_record;
	u16 taken;
};

u16 ring_posted(const struct ring *ring);
void ring_read(const struct ring *ring, u32 index, void *data, u32 bytes);
void ring_init_from_wq(struct ring *ring, struct pages *pages, const struct command *command,
		       const u8 *wq, unsigned int doorbell);

#endif /* MLX5_OBJECT_H */
