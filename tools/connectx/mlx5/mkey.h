/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MLX5_MKEY_H
#define MLX5_MKEY_H

#include "transport/memory.h"

struct region *mkey_find(u32 key);
enum ibv_wc_status mkey_run_umr(u32 pd, u32 key, const struct buffer *wqe);

#endif /* MLX5_MKEY_H */
