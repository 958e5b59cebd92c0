// SPDX-License-Identifier: GPL-2.0
/*
 * Two character devices, for a guest's serial ports. "connectx-panel" answers
 * lines of knobs. "connectx-line" is a null modem to the peer's, which keeps to
 * counted time and outlives any fault of the adapter.
 */
#include "machine/preload.h"

#include <chardev/char.h>

#include "machine/clock.h"
#include "machine/knob.h"
#include "machine/link.h"

struct serial {
	Chardev parent;
	GString *unread;	/* by the guest */
	GString *written;	/* by the guest, and not yet acted on */
};

static struct serial *line;

/* A port drops what comes before it is opened, so the guest says when it listens. */
static u64 line_open;

static void feed_guest(Chardev *chardev)
{
	struct serial *serial = container_of(chardev, struct serial, parent);
	size_t bytes = MIN((size_t)qemu_chr_be_can_write(chardev), serial->unread->len);

	if (!bytes || (serial == line && !line_open))
		return;
	qemu_chr_be_write(chardev, (u8 *)serial->unread->str, bytes);
	g_string_erase(serial->unread, 0, bytes);
}

static void feed_line(void)
{
	if (line)
		feed_guest(&line->parent);
}

ADD_KNOBS(SETTING(line_open, 1, feed_line));

static int panel_write(Chardev *chardev, const u8 *data, int bytes)
{
	g_autofree char *answer = NULL;
	struct serial *panel = container_of(chardev, struct serial, parent);

	g_string_append_len(panel->written, (const char *)data, bytes);
	if (!g_str_has_suffix(panel->written->str, "\n"))
		return bytes;

	answer = knobs_answer(panel->written->str);
	g_string_truncate(panel->written, 0);
	g_string_append_printf(panel->unread, "%s\n", answer);
	feed_guest(chardev);
	return bytes;
}

/* A port writes a byte at a time; a frame for each could overflow the link. */
static void send_line(struct alarm *alarm)
{
	link_send(FRAME_SERIAL, clock_now_ns(), line->written->str, line->written->len);
	g_string_truncate(line->written, 0);
}

static int line_write(Chardev *chardev, const u8 *data, int bytes)
{
	static struct alarm flush = { .ring = send_line };

	g_string_append_len(line->written, (const char *)data, bytes);
	if (line->written->len >= 1024)
		send_line(&flush);
	else if (!alarm_is_set(&flush))
		alarm_set(&flush, clock_now_ns() + 50 * NSEC_PER_USEC);
	return bytes;
}

static void line_receive(const void *data, u32 bytes)
{
	g_string_append_len(line->unread, data, bytes);
	feed_line();
}

static void serial_init(Object *object)
{
	struct serial *serial = container_of(CHARDEV(object), struct serial, parent);

	preload_check_size(TYPE_CHARDEV, sizeof(Chardev));
	serial->unread = g_string_new(NULL);
	serial->written = g_string_new(NULL);
}

static void line_init(Object *object)
{
	serial_init(object);
	line = container_of(CHARDEV(object), struct serial, parent);
	link_listen(FRAME_SERIAL, line_receive);
}

static void serial_class_init(ObjectClass *class, void *write)
{
	CHARDEV_CLASS(class)->chr_write = write;
	CHARDEV_CLASS(class)->chr_accept_input = feed_guest;
}

#define SERIAL_TYPE(suffix, init, write) {				\
	.name = "chardev-connectx-" suffix, .parent = TYPE_CHARDEV,	\
	.instance_size = sizeof(struct serial), .instance_init = init,	\
	.class_init = serial_class_init, .class_data = write }

static at_load void add_types(void)
{
	static const TypeInfo panel_type = SERIAL_TYPE("panel", serial_init, panel_write);
	static const TypeInfo line_type = SERIAL_TYPE("line", line_init, line_write);

	preload_add_type(&panel_type);
	preload_add_type(&line_type);
}
