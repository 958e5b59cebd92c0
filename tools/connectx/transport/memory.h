/* SPDX-License-Identifier: GPL-2.0 */
/* Memory regions, and checked copies through their keys. */
#ifndef TRANSPORT_MEMORY_H
#define TRANSPORT_MEMORY_H

#include "machine/dma.h"

#include <infiniband/verbs.h>

#define MAX_SEGMENTS 64
#define MAX_INLINE_BYTES 1024

struct region {
	u32 key;
	u32 pd;
	bool valid;
	bool peer_may_invalidate;
	bool physical;		/* addresses are the bus's, and there are no pages */
	unsigned int access;	/* IBV_ACCESS_* */
	u64 start;
	u64 length;
	unsigned int page_shift;
	u32 nr_pages;
	u64 *pages;
};

/* A work request's data: what is inline, and then the segments. */
struct buffer {
	u32 inline_bytes;
	u32 nr_segments;
	u64 bytes;		/* in all */
	struct ibv_sge segments[MAX_SEGMENTS];
	u8 inline_data[MAX_INLINE_BYTES];
};

bool memory_allows(u32 pd, const struct ibv_sge *range, unsigned int access);
bool memory_copy(enum dma_direction direction, u32 pd, const struct ibv_sge *range,
		 unsigned int access, void *data);
bool memory_invalidate_for_peer(u32 pd, u32 key);

void buffer_add_segment(struct buffer *buffer, u32 key, u64 address, u32 bytes);
bool buffer_add_inline(struct buffer *buffer, const void *data, u32 bytes);
bool buffer_copy(enum dma_direction direction, u32 pd, const struct buffer *buffer,
		 u64 offset, void *data, u32 bytes);

#endif /* TRANSPORT_MEMORY_H */
