/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MLX5_DEVICE_H
#define MLX5_DEVICE_H

#define BAR_BYTES (32 << 20)
#define UAR_BYTES 4096

#endif /* MLX5_DEVICE_H */
