// SPDX-License-Identifier: GPL-2.0
#include "transport/memory.h"

#include "transport/front_end.h"

static struct region *find_valid(u32 pd, u32 key)
{
	struct region *region = front_end->find_region(key);

	return region && region->valid && region->key == key && region->pd == pd ? region : NULL;
}

static u64 offset_in_pages(const struct region *region, u64 address)
{
	return address - (region->start >> region->page_shift << region->page_shift);
}

static const struct region *find_covering(u32 pd, const struct ibv_sge *range,
					  unsigned int access)
{
	const struct region *region = find_valid(pd, range->lkey);
	u64 last = range->addr + range->length - 1;

	if (!region || (region->access & access) != access)
		return NULL;
	if (range->addr < region->start || last < range->addr ||
	    last - region->start >= region->length)
		return NULL;
	if (!region->physical &&
	    offset_in_pages(region, last) >> region->page_shift >= region->nr_pages)
		return NULL;
	return region;
}

/* An empty range needs no key. */
bool memory_allows(u32 pd, const struct ibv_sge *range, unsigned int access)
{
	return !range->length || find_covering(pd, range, access);
}

bool memory_copy(enum dma_direction direction, u32 pd, const struct ibv_sge *range,
		 unsigned int access, void *data)
{
	const struct region *region = find_covering(pd, range, access);
	u64 page_bytes, offset, in_page, bytes, left = range->length;

	if (!region)
		return !left;
	if (region->physical) {
		dma_copy(direction, range->addr, data, left);
		return true;
	}

	page_bytes = BIT_ULL(region->page_shift);
	offset = offset_in_pages(region, range->addr);
	for (; left; left -= bytes, offset += bytes, data += bytes) {
		in_page = offset % page_bytes;
		bytes = MIN(left, page_bytes - in_page);
		dma_copy(direction, region->pages[offset / page_bytes] + in_page, data, bytes);
	}
	return true;
}

bool memory_invalidate_for_peer(u32 pd, u32 key)
{
	struct region *region = find_valid(pd, key);

	if (!region || !region->peer_may_invalidate)
		return false;
	region->valid = false;
	return true;
}

void buffer_add_segment(struct buffer *buffer, u32 key, u64 address, u32 bytes)
{
	assert(buffer->nr_segments < MAX_SEGMENTS);
	buffer->segments[buffer->nr_segments++] = (struct ibv_sge) { address, bytes, key };
	buffer->bytes += bytes;
}

bool buffer_add_inline(struct buffer *buffer, const void *data, u32 bytes)
{
	if (buffer->nr_segments || bytes > MAX_INLINE_BYTES - buffer->inline_bytes)
		return false;
	memcpy(buffer->inline_data + buffer->inline_bytes, data, bytes);
	buffer->inline_bytes += bytes;
	buffer->bytes += bytes;
	return true;
}

/* Return: false if a key refuses, or if the buffer is too short. */
bool buffer_copy(enum dma_direction direction, u32 pd, const struct buffer *buffer,
		 u64 offset, void *data, u32 bytes)
{
	unsigned int access = direction == TO_GUEST ? IBV_ACCESS_LOCAL_WRITE : 0;
	struct ibv_sge part;
	u32 i;

	if (offset < buffer->inline_bytes) {
		if (direction == TO_GUEST)
			return false;
		part.length = MIN(bytes, buffer->inline_bytes - offset);
		data = mempcpy(data, buffer->inline_data + offset, part.length);
		bytes -= part.length;
		offset += part.length;
	}

	offset -= buffer->inline_bytes;
	for (i = 0; i < buffer->nr_segments && bytes; i++) {
		part = buffer->segments[i];
		if (offset >= part.length) {
			offset -= part.length;
			continue;
		}
		part.addr += offset;
		part.length = MIN(bytes, part.length - offset);
		if (!memory_copy(direction, pd, &part, access, data))
			return false;
		data += part.length;
		bytes -= part.length;
		offset = 0;
	}
	return !bytes;
}
