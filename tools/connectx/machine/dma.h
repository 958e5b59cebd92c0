/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's memory, as the adapter reaches it. */
#ifndef MACHINE_DMA_H
#define MACHINE_DMA_H

#include "machine/base.h"

enum dma_direction { FROM_GUEST, TO_GUEST };

struct PCIDevice;

void dma_attach(struct PCIDevice *device);
void dma_copy(enum dma_direction direction, u64 address, void *data, size_t bytes);
u32 dma_read_be32(u64 address);
void dma_publish(u64 address, void *entry, size_t bytes);

#endif /* MACHINE_DMA_H */
