/* SPDX-License-Identifier: GPL-2.0 */
/* Taking work queue entries from rings. */
#ifndef MLX5_WQE_H
#define MLX5_WQE_H

#include "mlx5/object.h"
#include "transport/memory.h"

#define LONGEST_SEND_WQE_BYTES 1024
#define LONGEST_RECV_WQE_BYTES 512

/* A send entry, as it is being read. */
struct wqe {
	u16 index;
	u8 opcode;
	u32 bytes;
	u32 offset;
	union {
		struct mlx5_wqe_ctrl_seg control;
		u8 data[LONGEST_SEND_WQE_BYTES];
	};
};

bool wqe_fetch(struct ring *ring, struct wqe *wqe);
const void *wqe_take(struct wqe *wqe, u32 bytes);
bool wqe_take_data(struct wqe *wqe, struct buffer *buffer);

bool wqe_fetch_receive(struct ring *ring, struct buffer *buffer);
void wqe_read_scatter_list(const struct ring *ring, u32 index, u32 offset, struct buffer *buffer);

#endif /* MLX5_WQE_H */
