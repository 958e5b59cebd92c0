/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MLX5_VPORT_H
#define MLX5_VPORT_H

void vport_reset(unsigned int side);

#endif /* MLX5_VPORT_H */
