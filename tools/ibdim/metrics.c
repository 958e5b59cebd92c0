// SPDX-License-Identifier: GPL-2.0
/* "metrics": Prometheus's text format, for node_exporter's textfile collector. */
#include <stdlib.h>
#include <string.h>

#include "actions.h"
#include "sample.h"
#include "text.h"

#define USECS_PER_SEC 1000000
#define LABELS(...) ((const char *const []) { __VA_ARGS__, NULL })

/*
 * A name that ends in "_total" is a counter, and a key that ends in "-usecs"
 * is given in seconds. Devices and CQs each get those whose key they have.
 */
static const struct metric {
	const char *name, *key, *help;
} metrics[] = {
	{ "completions_total", "completions", "Completions polled." },
	{ "events_total", "events", "Completion events raised by the adapter." },
	{ "timer_polls_total", "timer-polls", "Holds that a timer ended." },
	{ "post_polls_total", "post-polls", "Holds that a post ended, with no interrupt." },
	{ "held_seconds_total", "held-usecs", "Time spent in software holds." },
	{ "listens_total", "listens", "Times that a CQ was armed for marked messages only." },
	{ "hw_commands_total", "hw-commands", "Moderation commands sent to the adapter." },
	{ "hw_failures_total", "hw-failures", "Moderation commands that failed." },
	{ "recoveries_total", "recoveries", "Times that completions were found with no event." },
	{ "qp_events_total", "qp-events", "QPs that have stalled or failed." },
	{ "hold_seconds", "hold-usecs", "The hold in force." },
	{ "max_hold_seconds", "max-usecs", "The longest hold allowed." },
	{ "managed_cqs", "managed-cqs", "Managed CQs that have a QP." },
	{ "watched_qps", "watched-qps", "Kernel QPs that are watched for stalls." },
	{ "stalled_qps", "stalled-qps", "QPs that are stalled now." },
};

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

static void print_label_value(const char *text)
{
	char *escaped = must(malloc(2 * strlen(text) + 1)), *end = escaped;

	for (; *text; text++) {
		if (strchr("\\\"\n", *text))
			*end++ = '\\';
		*end++ = *text == '\n' ? 'n' : *text;
	}
	*end = '\0';
	put_utf8(escaped, stdout);
	free(escaped);
}

static void print_labels(const json_object *row, const char *const *keys)
{
	const char *letter;
	char separator = '{';

	for (; *keys; keys++, separator = ',') {
		putchar(separator);
		for (letter = *keys; *letter; letter++)
			putchar(*letter == '-' ? '_' : *letter);
		fputs("=\"", stdout);
		print_label_value(row_text(row, *keys));
		putchar('"');
	}
	fputs("} ", stdout);
}

static void print_value(const json_object *row, const char *key)
{
	unsigned long long value = key ? row_number(row, key) : 1;

	if (key && ends_with(key, "-usecs"))
		printf("%llu.%06llu\n", value / USECS_PER_SEC,
		       value % USECS_PER_SEC);
	else
		printf("%llu\n", value);
}

/* A metric with no key is always 1, and says what it has to in its labels. */
static void print_family(const char *object, const struct metric *metric,
			 json_object *rows, const char *const *labels)
{
	bool introduced = false;
	json_object *row;
	char name[64];

	snprintf(name, sizeof(name), "ib_dim_%s_%s", object, metric->name);
	for_each_row(row, rows) {
		if (metric->key && !row_has(row, metric->key))
			continue;
		if (!introduced)
			printf("# HELP %s %s\n# TYPE %s %s\n", name, metric->help, name,
			       ends_with(name, "_total") ? "counter" : "gauge");
		introduced = true;
		fputs(name, stdout);
		print_labels(row, labels);
		print_value(row, metric->key);
	}
}

static void print_metrics(const struct sample *sample)
{
	static const struct metric info = { "info", NULL, "How a device is moderated." };
	static const struct metric stalled = { "stalled", NULL, "A QP that is stalled now." };
	const struct metric *metric;

	print_family("device", &info, sample->devices,
		     LABELS("dev", "backend", "policy", "adaptive-moderation"));
	for (metric = metrics; metric < metrics + ARRAY_SIZE(metrics); metric++) {
		print_family("device", metric, sample->devices, LABELS("dev"));
		if (options.details)
			print_family("cq", metric, sample->cqs, LABELS("dev", "cqn"));
	}
	print_family("qp", &stalled, sample->stalled_qps,
		     LABELS("dev", "lqpn", "comm", "peer", "stalled"));
}

bool run_metrics(const struct command *command)
{
	struct sample sample = {};
	bool ok;

	if (options.json)
		return complain("metrics have no JSON form; try 'ibdim -j dev show'");
	ok = sample_take(&sample, command->args[KW_DEV].text);
	if (ok)
		print_metrics(&sample);
	sample_free(&sample);
	return ok;
}
