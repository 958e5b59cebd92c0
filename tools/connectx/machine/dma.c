// SPDX-License-Identifier: GPL-2.0
#include "machine/dma.h"

#include <hw/pci/pci.h>
#include <stdatomic.h>

static PCIDevice *master;

void dma_attach(PCIDevice *device)
{
	master = device;
}

void dma_copy(enum dma_direction direction, u64 address, void *data, size_t bytes)
{
	if (direction == TO_GUEST)
		pci_dma_write(master, address, data, bytes);
	else
		pci_dma_read(master, address, data, bytes);
}

u32 dma_read_be32(u64 address)
{
	u32 value;

	dma_copy(FROM_GUEST, address, &value, sizeof(value));
	return be32_to_cpu(value);
}

/* Write an entry whose last word hands it over, perhaps to a CPU that is polling. */
void dma_publish(u64 address, void *entry, size_t bytes)
{
	size_t body = bytes - sizeof(u32);

	dma_copy(TO_GUEST, address, entry, body);
	atomic_thread_fence(memory_order_release);
	dma_copy(TO_GUEST, address + body, entry + body, sizeof(u32));
}
