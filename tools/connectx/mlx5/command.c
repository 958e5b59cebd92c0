// SPDX-License-Identifier: GPL-2.0
/* The command queue and its mailboxes. Firmware carries out one command at a time. */
#include "mlx5/command.h"

#include "machine/clock.h"
#include "machine/dma.h"
#include "machine/knob.h"
#include "mlx5/eq.h"

#define MAILBOX_DATA_BYTES 512
#define MAILBOX_NEXT 560
#define INLINE_BYTES 16
#define SLACK_BYTES 8192
#define LONGEST_COMMAND_BYTES (64 << 20)

static const struct command_handler *by_opcode[UINT16_MAX + 1];
static GQueue rung = G_QUEUE_INIT;
static u64 queue;

static u64 command_ns = 200 * NSEC_PER_USEC;
static u64 fail_opcode;
static u64 commands, failed_commands;

ADD_KNOBS(SETTING(command_ns, 60000000000, NULL),
	  SETTING(fail_opcode, UINT16_MAX, NULL),
	  COUNTER(commands),
	  COUNTER(failed_commands));

void commands_add(const struct command_handler *list)
{
	for (; list->opcode; list++)
		by_opcode[list->opcode] = list;
}

/* @pointer is where the entry has the address of the first mailbox. */
static void copy_mailboxes(enum dma_direction direction, const u8 *pointer, u8 *data, u32 bytes)
{
	u64 mailbox = ldq_be_p(pointer);
	u32 done;

	for (done = INLINE_BYTES; done < bytes; done += MAILBOX_DATA_BYTES) {
		dma_copy(direction, mailbox, data + done, MIN(bytes - done, MAILBOX_DATA_BYTES));
		dma_copy(FROM_GUEST, mailbox + MAILBOX_NEXT, &mailbox, sizeof(mailbox));
		be64_to_cpus(&mailbox);
	}
}

static enum command_status dispatch(const struct command *command)
{
	const struct command_handler *handler = by_opcode[command->opcode];

	if (!handler) {
		warn_report("connectx: command %#x is not modelled", command->opcode);
		return STATUS_BAD_OP_ERR;
	}
	if (command->opcode == fail_opcode)
		return STATUS_INT_ERR;
	return handler->run ? handler->run(command) : STATUS_OK;
}

static void execute(u8 *entry)
{
	u32 in_bytes = MIN(GET(cmd_queue_entry, entry, input_length), LONGEST_COMMAND_BYTES);
	u32 out_bytes = MIN(GET(cmd_queue_entry, entry, output_length), LONGEST_COMMAND_BYTES);

	g_autofree u8 *in = g_malloc0(in_bytes + SLACK_BYTES);
	g_autofree u8 *out = g_malloc0(out_bytes + SLACK_BYTES);
	struct command command = { .in = in, .in_end = in + in_bytes, .out = out };
	enum command_status status;

	memcpy(in, AT(cmd_queue_entry, entry, command_input_inline_data), INLINE_BYTES);
	copy_mailboxes(FROM_GUEST, AT(cmd_queue_entry, entry, input_mailbox_pointer_63_32),
		       in, in_bytes);
	command.opcode = GET(nop_in, in, opcode);
	status = dispatch(&command);
	SET(nop_out, out, status, status);
	commands++;
	failed_commands += !!status;

	memcpy(AT(cmd_queue_entry, entry, command_output_inline_data), out, INLINE_BYTES);
	copy_mailboxes(TO_GUEST, AT(cmd_queue_entry, entry, output_mailbox_pointer_63_32),
		       out, out_bytes);
}

static void finish_next(struct alarm *alarm)
{
	unsigned int slot = GPOINTER_TO_UINT(g_queue_pop_head(&rung));
	/* The driver polls for the command that creates this event's queue. */
	bool by_event = eq_is_subscribed(MLX5_EVENT_TYPE_CODING_COMMAND_INTERFACE_COMPLETION);
	u8 entry[SIZE(cmd_queue_entry)];
	u64 address = queue + slot * sizeof(entry);

	dma_copy(FROM_GUEST, address, entry, sizeof(entry));
	execute(entry);
	SET(cmd_queue_entry, entry, status, 0);
	SET(cmd_queue_entry, entry, ownership, 0);
	dma_publish(address, entry, sizeof(entry));
	if (by_event)
		eq_command_finished(slot);
	if (rung.length)
		alarm_set(alarm, clock_now_ns() + command_ns);
}

static struct alarm firmware = { .ring = finish_next };

void commands_ring(u64 queue_address, u32 slots)
{
	queue = queue_address;
	for (; slots; slots &= slots - 1)
		g_queue_push_tail(&rung, GUINT_TO_POINTER(ctz32(slots)));
	if (rung.length && !alarm_is_set(&firmware))
		alarm_set(&firmware, clock_now_ns() + command_ns);
}

void commands_reset(void)
{
	alarm_cancel(&firmware);
	g_queue_clear(&rung);
}
