// SPDX-License-Identifier: GPL-2.0
/* The PCI function "connectx-5": its registers, its doorbells, and its two ways to die. */
#include "machine/preload.h"

#include <hw/pci/msix.h>
#include <hw/pci/pci.h>
#include <hw/qdev-properties.h>
#include <qapi/error.h>

#include "machine/knob.h"
#include "machine/link.h"
#include "mlx5/cq.h"
#include "mlx5/device.h"
#include "mlx5/eq.h"
#include "mlx5/ethernet.h"
#include "mlx5/qp.h"
#include "mlx5/vport.h"

#define NR_VECTORS 64
#define MSIX_TABLE 0x2000
#define MSIX_PBA 0x3000

/* In a UAR page. */
#define EQ_DOORBELL_ARM 0x40
#define EQ_DOORBELL 0x48
#define SEND_DOORBELLS 0x800
#define SEND_DOORBELL_STRIDE 0x100

/* In the first page. The driver uses these bits beyond what its layout names. */
#define NIC_INTERFACE ((struct field) { offsetof(LAYOUT(initial_seg), nic_interface) - 1, 3 })
#define RESET_SUPPORTED ((struct field) { offsetof(LAYOUT(initial_seg), initializing) + 1, 1 })
#define REGISTER(name) (offsetof(LAYOUT(initial_seg), name) / 32 * 4)

struct adapter {
	PCIDevice pci;
	MemoryRegion bar;
	char *link;
	u8 side;
	u8 registers[SIZE(initial_seg)];
};

static struct adapter *adapter;
static u64 firmware_crashed, unplugged;

static void stop_everything(void)
{
	commands_reset();
	tables_reset();
}

static void reset_firmware(void)
{
	u8 *registers = adapter->registers;

	stop_everything();
	vport_reset(adapter->side);
	firmware_crashed = false;
	memset(registers, 0, sizeof(adapter->registers));
	SET(initial_seg, registers, fw_rev_major, 16);
	SET(initial_seg, registers, cmd_interface_rev, 5);
	SET(initial_seg, registers, log_cmdq_size, 5);
	SET(initial_seg, registers, log_cmdq_stride, 6);
	field_set(registers, RESET_SUPPORTED, 1);
	field_set(registers, NIC_INTERFACE, MLX5_INITIAL_SEG_NIC_INTERFACE_DISABLED);
}

/* It asks to be reset, which the driver's next look at its health will see. */
static void crash_firmware(void)
{
	stop_everything();
	SET(initial_seg, adapter->registers, health_buffer.synd,
	    MLX5_INITIAL_SEG_HEALTH_SYNDROME_FW_INTERNAL_ERR);
	SET(initial_seg, adapter->registers, health_buffer.rfr, 1);
}

static void plug_changed(void)
{
	if (unplugged)
		reset_firmware();
}

ADD_KNOBS({ "firmware_crashed", &firmware_crashed, 1, 1, crash_firmware },
	  SETTING(unplugged, 1, plug_changed));

static u64 bar_read(void *unused, hwaddr offset, unsigned int bytes)
{
	u8 *registers = adapter->registers;

	if (unplugged)
		return UINT64_MAX;
	if (offset + bytes > sizeof(adapter->registers))
		return 0;
	if (offset == REGISTER(health_counter) && !firmware_crashed)
		SET(initial_seg, registers, health_counter,
		    GET(initial_seg, registers, health_counter) + 1);
	return ldn_be_p(registers + offset, bytes);
}

static void write_register(hwaddr offset, u32 value)
{
	u8 *registers = adapter->registers;
	u64 queue;

	switch (offset) {
	case REGISTER(cmdq_phy_addr_63_32):
		SET(initial_seg, registers, cmdq_phy_addr_63_32, value);
		break;
	case REGISTER(cmdq_phy_addr_31_12):
		SET(initial_seg, registers, cmdq_phy_addr_31_12, value >> 12);
		field_set(registers, NIC_INTERFACE, value >> 8);
		if (field_get(registers, NIC_INTERFACE) !=
		    MLX5_INITIAL_SEG_NIC_INTERFACE_FULL_DRIVER)
			reset_firmware();
		break;
	case REGISTER(command_doorbell_vector):
		queue = GET(initial_seg, registers, cmdq_phy_addr_63_32) << 32 |
			GET(initial_seg, registers, cmdq_phy_addr_31_12) << 12;
		if (!firmware_crashed)
			commands_ring(queue, value);
		break;
	}
}

/* A send's doorbell is the start of its entry; any more of that is not needed. */
static void ring_send_doorbell(u32 number)
{
	struct qp *qp = qp_find(number);

	if (qp)
		qp_ring_doorbell(qp);
	else
		sq_ring_doorbell(number);
}

static void bar_write(void *unused, hwaddr offset, u64 value, unsigned int bytes)
{
	u32 in_page = offset % UAR_BYTES;

	if (unplugged)
		return;
	if (offset < MSIX_TABLE)
		write_register(offset, value);
	else if (in_page == MLX5_CQ_DOORBELL && bytes == sizeof(u64))
		cq_ring_doorbell(extract64(value, 0, 24), value >> 32);
	else if (in_page == EQ_DOORBELL_ARM || in_page == EQ_DOORBELL)
		eq_ring_doorbell(value >> 24, extract64(value, 0, 24), in_page == EQ_DOORBELL_ARM);
	else if (in_page >= SEND_DOORBELLS && !(in_page % SEND_DOORBELL_STRIDE))
		ring_send_doorbell(extract64(value, 8, 24));
}

static const MemoryRegionOps bar_ops = {
	.read = bar_read,
	.write = bar_write,
	.endianness = DEVICE_BIG_ENDIAN,
	.valid = { .min_access_size = 1, .max_access_size = 8 },
	.impl = { .min_access_size = 1, .max_access_size = 8 },
};

static u32 config_read(PCIDevice *pci, u32 offset, int bytes)
{
	return unplugged ? UINT32_MAX : pci_default_read_config(pci, offset, bytes);
}

static void interrupt(unsigned int vector)
{
	msix_notify(&adapter->pci, vector % NR_VECTORS);
}

static void realize(PCIDevice *pci, Error **error)
{
	unsigned int vector;

	if (adapter) {
		error_setg(error, "a guest can have only one connectx-5");
		return;
	}
	adapter = container_of(pci, struct adapter, pci);
	memory_region_init_io(&adapter->bar, OBJECT(pci), &bar_ops, NULL, "connectx-5", BAR_BYTES);
	pci_register_bar(pci, 0, PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH,
			 &adapter->bar);
	if (msix_init(pci, NR_VECTORS, &adapter->bar, 0, MSIX_TABLE, &adapter->bar, 0, MSIX_PBA,
		      0, error))
		return;
	for (vector = 0; vector < NR_VECTORS; vector++)
		msix_vector_use(pci, vector);

	dma_attach(pci);
	eq_connect(interrupt);
	link_open(adapter->link, adapter->side);
	transport_start(&mlx5_front_end);
	reset_firmware();
	clock_begin();
}

static Property properties[] = {
	DEFINE_PROP_STRING("link", struct adapter, link),
	DEFINE_PROP_UINT8("side", struct adapter, side, 0),
	DEFINE_PROP_END_OF_LIST()
};

static void class_init(ObjectClass *class, void *unused)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);

	preload_check_size(TYPE_PCI_DEVICE, sizeof(PCIDevice));
	pci->realize = realize;
	pci->config_read = config_read;
	pci->vendor_id = 0x15b3;
	pci->device_id = 0x1017;
	pci->class_id = PCI_CLASS_NETWORK_ETHERNET;
	device_class_set_props(DEVICE_CLASS(class), properties);
}

static at_load void add_type(void)
{
	static InterfaceInfo interfaces[] = { { INTERFACE_CONVENTIONAL_PCI_DEVICE }, {} };
	static const TypeInfo type = {
		.name = "connectx-5",
		.parent = TYPE_PCI_DEVICE,
		.instance_size = sizeof(struct adapter),
		.class_init = class_init,
		.interfaces = interfaces,
	};

	preload_add_type(&type);
}
