// SPDX-License-Identifier: GPL-2.0
#include "mlx5/wqe.h"

#define SEGMENT_BYTES 16
#define SEGMENTS_MASK 0x3f
/* mlx5e sets this flag in the length of each part of a receive buffer. */
#define START_PADDING BIT(31)

bool wqe_fetch(struct ring *ring, struct wqe *wqe)
{
	if (ring->taken == ring_posted(ring))
		return false;

	wqe->index = ring->taken;
	ring_read(ring, wqe->index, wqe->data, sizeof(wqe->control));
	wqe->opcode = be32_to_cpu(wqe->control.opmod_idx_opcode);
	wqe->bytes = MAX(be32_to_cpu(wqe->control.qpn_ds) & SEGMENTS_MASK, 1) * SEGMENT_BYTES;
	wqe->offset = sizeof(wqe->control);
	ring_read(ring, wqe->index, wqe->data, wqe->bytes);
	ring->taken += DIV_ROUND_UP(wqe->bytes, MLX5_SEND_WQE_BB);
	return true;
}

/* Return: the next @bytes, which are padded to whole segments; or NULL. */
const void *wqe_take(struct wqe *wqe, u32 bytes)
{
	const void *part = wqe->data + wqe->offset;

	if (bytes > wqe->bytes - wqe->offset)
		return NULL;
	wqe->offset += ROUND_UP(bytes, SEGMENT_BYTES);
	return part;
}

static void add_segment(struct buffer *buffer, const struct mlx5_wqe_data_seg *segment)
{
	buffer_add_segment(buffer, be32_to_cpu(segment->lkey), be64_to_cpu(segment->addr),
			   be32_to_cpu(segment->byte_count) & ~START_PADDING);
}

/* Take all that is left. Return: false if it is malformed. */
bool wqe_take_data(struct wqe *wqe, struct buffer *buffer)
{
	const struct mlx5_wqe_inl_data_seg *header;
	u32 count;

	while (wqe->offset < wqe->bytes) {
		count = ldl_be_p(wqe->data + wqe->offset);
		if (!(count & MLX5_INLINE_SEG)) {
			add_segment(buffer, wqe_take(wqe, sizeof(struct mlx5_wqe_data_seg)));
			continue;
		}
		count &= ~MLX5_INLINE_SEG;
		header = wqe_take(wqe, sizeof(*header) + count);
		if (!header || !buffer_add_inline(buffer, header + 1, count))
			return false;
	}
	return true;
}

/* The list starts @offset into a receive entry. */
void wqe_read_scatter_list(const struct ring *ring, u32 index, u32 offset, struct buffer *buffer)
{
	struct mlx5_wqe_data_seg list[LONGEST_RECV_WQE_BYTES / SEGMENT_BYTES];
	u32 i, bytes = MIN(BIT(ring->log_stride), sizeof(list));

	ring_read(ring, index, list, bytes);
	for (i = offset / SEGMENT_BYTES; i < bytes / SEGMENT_BYTES; i++) {
		if (be32_to_cpu(list[i].lkey) == MLX5_INVALID_LKEY)
			break;
		add_segment(buffer, &list[i]);
	}
}

bool wqe_fetch_receive(struct ring *ring, struct buffer *buffer)
{
	if (ring->taken == ring_posted(ring))
		return false;
	wqe_read_scatter_list(ring, ring->taken++, 0, buffer);
	return true;
}
