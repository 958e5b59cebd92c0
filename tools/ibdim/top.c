// SPDX-License-Identifier: GPL-2.0
/* "top": tables of devices, stalled QPs and the busiest CQs, again and again. */
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <libsmartcols.h>

#include "actions.h"
#include "sample.h"
#include "text.h"

#define DEFAULT_INTERVAL_MSECS 1000
#define HOME_AND_CLEAR "\033[H\033[2J"

struct column {
	const char *title, *key;
	int flags;
};

static const struct column device_columns[] = {
	{ "DEV", "dev", 0 },
	{ "POLICY", "policy", 0 },
	{ "CQS", "managed-cqs", SCOLS_FL_RIGHT },
	{ "COMPLETIONS/S", "completions-per-sec", SCOLS_FL_RIGHT },
	{ "INTERRUPTS/S", "interrupts-per-sec", SCOLS_FL_RIGHT },
	{ "BATCH", "batch", SCOLS_FL_RIGHT },
	{ "STALLED", "stalled-qps", SCOLS_FL_RIGHT },
	{}
};

static const struct column qp_columns[] = {
	{ "DEV", "dev", 0 },
	{ "LQPN", "lqpn", SCOLS_FL_RIGHT },
	{ "STALLED", "stalled", 0 },
	{ "OUTSTANDING", "sq-outstanding", SCOLS_FL_RIGHT },
	{ "PEER", "peer", 0 },
	{ "COMM", "comm", SCOLS_FL_TRUNC },
	{}
};

static const struct column cq_columns[] = {
	{ "DEV", "dev", 0 },
	{ "CQN", "cqn", SCOLS_FL_RIGHT },
	{ "POLICY", "policy", 0 },
	{ "COMPLETIONS/S", "completions-per-sec", SCOLS_FL_RIGHT },
	{ "INTERRUPTS/S", "interrupts-per-sec", SCOLS_FL_RIGHT },
	{ "BATCH", "batch", SCOLS_FL_RIGHT },
	{ "HOLD-USECS", "hold-usecs", SCOLS_FL_RIGHT },
	{ "COMM", "comm", SCOLS_FL_TRUNC },
	{}
};

/*
 * Print as many of @rows as fit in *lines_left, or all if that is NULL.
 * libsmartcols escapes what a terminal would act on.
 */
static void print_table(const struct column *columns, json_object *rows, int *lines_left)
{
	struct libscols_table *table = must(scols_new_table());
	const struct column *column;
	struct libscols_line *line;
	json_object *row;

	for (column = columns; column->title; column++)
		must(scols_table_new_column(table, column->title, 0, column->flags));
	if (lines_left && json_object_array_length(rows))
		*lines_left -= 2;	/* the titles, and a gap */

	for_each_row(row, rows) {
		if (lines_left && --*lines_left < 0)
			break;
		line = must(scols_table_new_line(table, NULL));
		for (column = columns; column->title; column++)
			scols_line_set_data(line, column - columns,
					    row_has(row, column->key) ?
					    row_text(row, column->key) : "-");
	}
	if (!scols_table_is_empty(table)) {
		scols_print_table(table);
		putchar('\n');
	}
	scols_unref_table(table);
}

static int busiest_first(const void *a, const void *b)
{
	uint64_t rate_a = row_number(*(json_object *const *)a, "completions-per-sec");
	uint64_t rate_b = row_number(*(json_object *const *)b, "completions-per-sec");

	return (rate_a < rate_b) - (rate_a > rate_b);
}

static json_object *cqs_in_use(const struct sample *sample)
{
	json_object *cqs = must(json_object_new_array()), *cq;

	for_each_row(cq, sample->cqs)
		if (!row_has(cq, "unmanaged") && row_number(cq, "users"))
			json_object_array_add(cqs, json_object_get(cq));
	json_object_array_sort(cqs, busiest_first);
	return cqs;
}

static void print_tables(const struct sample *sample, json_object *cqs)
{
	struct winsize window = {};
	int lines, *lines_left = NULL;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &window)) {
		fputs(HOME_AND_CLEAR, stdout);
		lines = window.ws_row - 1;
		lines_left = window.ws_row ? &lines : NULL;
	}
	if (!json_object_array_length(sample->devices))
		puts("No RDMA devices.");
	print_table(device_columns, sample->devices, lines_left);
	print_table(qp_columns, sample->stalled_qps, lines_left);
	print_table(cq_columns, cqs, lines_left);
}

/* One array a frame; a row's keys tell what it is. */
static void print_frame_json(const struct sample *sample, json_object *cqs)
{
	json_object *const parts[] = { sample->devices, sample->stalled_qps, cqs };
	json_object *frame = must(json_object_new_array()), *row;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(parts); i++)
		for_each_row(row, parts[i])
			json_object_array_add(frame, json_object_get(row));
	print_json(frame);
	putchar('\n');
	json_object_put(frame);
}

static bool print_frame(const struct sample *sample)
{
	json_object *cqs = cqs_in_use(sample);

	if (options.json)
		print_frame_json(sample, cqs);
	else
		print_tables(sample, cqs);
	json_object_put(cqs);
	return !fflush(stdout) || complain("cannot write: %m");
}

bool run_top(const struct command *command)
{
	uint32_t msecs = command->args[KW_INTERVAL_MSECS].number ?: DEFAULT_INTERVAL_MSECS;
	uint64_t frames = command->args[KW_FRAMES].number ?: UINT64_MAX;
	const char *dev = command->args[KW_DEV].text;
	struct sample sample = {};
	bool ok = sample_take(&sample, dev);

	while (ok && frames--)
		ok = sample_advance(&sample, dev, msecs) && print_frame(&sample);
	sample_free(&sample);
	return ok;
}
