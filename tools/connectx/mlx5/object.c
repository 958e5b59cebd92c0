// SPDX-License-Identifier: GPL-2.0
#include "mlx5/object.h"

#include "machine/dma.h"

#define ADAPTER_PAGE_SHIFT 12
/* A page_offset field counts 64ths of a page. */
#define PAGE_OFFSET_SHIFT 6

static GSList *tables;

/* Return: the object's number, which is not soon reused; or 0, having destroyed it. */
u32 table_add(struct table *table, void *object)
{
	u32 number;

	if (!table->objects) {
		table->objects = g_hash_table_new_full(NULL, NULL, NULL, table->destroy);
		tables = g_slist_prepend(tables, table);
	}
	if (g_hash_table_size(table->objects) == table->limit - table->first) {
		table->destroy(object);
		return 0;
	}
	do
		number = table->first + table->next++ % (table->limit - table->first);
	while (table_find(table, number));
	g_hash_table_insert(table->objects, GUINT_TO_POINTER(number), object);
	return number;
}

void *table_find(const struct table *table, u32 number)
{
	if (!table->objects)
		return NULL;
	return g_hash_table_lookup(table->objects, GUINT_TO_POINTER(number));
}

enum command_status table_remove(struct table *table, u32 number)
{
	if (!table_find(table, number))
		return STATUS_BAD_RES_ERR;
	g_hash_table_remove(table->objects, GUINT_TO_POINTER(number));
	return STATUS_OK;
}

/* Objects name each other by number, so they can go in any order. */
void tables_reset(void)
{
	GSList *node;

	for (node = tables; node; node = node->next)
		g_hash_table_remove_all(((struct table *)node->data)->objects);
}

/* Every command that creates something returns its number in the same place. */
enum command_status answer_with_number(const struct command *command, u32 number)
{
	SET(create_qp_out, command->out, qpn, number);
	return number ? STATUS_OK : STATUS_LIM_ERR;
}

/* @pas is the list of addresses that ends the command. The caller frees pages->addresses. */
void pages_init(struct pages *pages, const struct command *command, const u8 *pas,
		u32 log_page_size, u32 page_offset)
{
	u32 i;

	pages->shift = ADAPTER_PAGE_SHIFT + log_page_size;
	pages->first_offset = page_offset << (pages->shift - PAGE_OFFSET_SHIFT);
	pages->count = MAX(command->in_end - pas, 0) / sizeof(u64);
	pages->addresses = g_new(u64, pages->count);
	for (i = 0; i < pages->count; i++)
		pages->addresses[i] = ldq_be_p(pas + i * sizeof(u64));
}

u64 pages_address(const struct pages *pages, u64 offset)
{
	offset += pages->first_offset;
	if (offset >> pages->shift >= pages->count)
		die("a ring is longer than the %u pages that it was given", pages->count);
	return pages->addresses[offset >> pages->shift] + offset % BIT_ULL(pages->shift);
}

u16 ring_posted(const struct ring *ring)
{
	return dma_read_be32(ring->doorbell_record);
}

/* A send may take several strides, and wrap. */
void ring_read(const struct ring *ring, u32 index, void *data, u32 bytes)
{
	u32 offset, part;

	for (; bytes; bytes -= part, data += part, index++) {
		offset = ring->offset + (index % BIT(ring->log_size) << ring->log_stride);
		part = MIN(bytes, BIT(ring->log_stride));
		dma_copy(FROM_GUEST, pages_address(ring->pages, offset), data, part);
	}
}

/* @doorbell is MLX5_RCV_DBR or MLX5_SND_DBR. */
void ring_init_from_wq(struct ring *ring, struct pages *pages, const struct command *command,
		       const u8 *wq, unsigned int doorbell)
{
	pages_init(pages, command, AT(wq, wq, pas), GET(wq, wq, log_wq_pg_sz),
		   GET(wq, wq, page_offset));
	*ring = (struct ring) {
		.pages = pages,
		.log_size = GET(wq, wq, log_wq_sz),
		.log_stride = GET(wq, wq, log_wq_stride),
		.doorbell_record = GET(wq, wq, dbr_addr) + doorbell * sizeof(u32),
	};
}
