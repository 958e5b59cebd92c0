/* SPDX-License-Identifier: GPL-2.0 */
/* Firmware commands. Each file declares those that it carries out. */
#ifndef MLX5_COMMAND_H
#define MLX5_COMMAND_H

#include "mlx5/ifc.h"

enum command_status {
	STATUS_OK = 0x0,
	STATUS_INT_ERR = 0x1,
	STATUS_BAD_OP_ERR = 0x2,
	STATUS_BAD_PARAM_ERR = 0x3,
	STATUS_BAD_RES_ERR = 0x5,
	STATUS_LIM_ERR = 0x8,
	STATUS_BAD_QP_STATE_ERR = 0x10,
};

/* Both buffers have room for any layout, whatever lengths the driver gave. */
struct command {
	u16 opcode;
	const u8 *in;
	const u8 *in_end;
	u8 *out;
};

struct command_handler {
	u16 opcode;
	enum command_status (*run)(const struct command *command);	/* NULL does nothing */
};

#define HANDLER(name, run) { MLX5_CMD_OP_##name, run }

/* Once in a file. */
#define ADD_COMMANDS(...)						\
	static const struct command_handler handlers[];			\
	static at_load void add_handlers(void)				\
	{								\
		commands_add(handlers);					\
	}								\
	static const struct command_handler handlers[] = { __VA_ARGS__, {} }

void commands_add(const struct command_handler *list);
void commands_ring(u64 queue_address, u32 slots);
void commands_reset(void);

#endif /* MLX5_COMMAND_H */
