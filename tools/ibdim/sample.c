// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <time.h>

#include "kernel.h"
#include "sample.h"
#include "text.h"

static void keep_if_stalled(json_object *qp, void *rows)
{
	if (row_has(qp, "stalled"))
		json_object_array_add(rows, json_object_get(qp));
}

bool sample_take(struct sample *sample, const char *dev)
{
	json_object *device;
	struct timespec now;
	uint64_t stalled = 0;

	clock_gettime(CLOCK_MONOTONIC, &now);
	sample->at_secs = now.tv_sec + now.tv_nsec / 1e9;
	sample->devices = kernel_rows(IB_DIM_CMD_DEV_GET, dev);
	if (!sample->devices)
		return false;
	for_each_row(device, sample->devices) {
		if (!row_has(device, "completions"))
			return complain_of_rights();
		stalled += row_number(device, "stalled-qps");
	}
	sample->cqs = kernel_rows(IB_DIM_CMD_CQ_GET, dev);
	sample->stalled_qps = must(json_object_new_array());

	/* Each QP's row costs a firmware command, so ask only for a reason. */
	return sample->cqs &&
	       (!stalled || kernel_dump(IB_DIM_CMD_QP_GET, dev, keep_if_stalled,
					sample->stalled_qps));
}

/* A counter that was reset has grown from zero. */
static uint64_t growth(const json_object *before, const json_object *after,
		       const char *key)
{
	uint64_t was = row_number(before, key), is = row_number(after, key);

	return is >= was ? is - was : is;
}

static void add_rate(json_object *row, const char *key, uint64_t count, double secs)
{
	json_object_object_add(row, key, json_object_new_uint64(count / secs + 0.5));
}

static void add_rates(const json_object *before, json_object *row, double secs)
{
	uint64_t completions = growth(before, row, "completions");
	uint64_t events = growth(before, row, "events");
	uint64_t timers = growth(before, row, "timer-polls");
	uint64_t holds = timers + growth(before, row, "post-polls");
	json_object *batch = NULL;
	char text[32];

	add_rate(row, "completions-per-sec", completions, secs);
	/* A hold's timer interrupts the CPU just as the adapter does. */
	add_rate(row, "interrupts-per-sec", events + timers, secs);
	add_rate(row, "holds-per-sec", holds, secs);
	add_rate(row, "listens-per-sec", growth(before, row, "listens"), secs);
	if (events + holds) {
		double mean = (double)completions / (events + holds);

		snprintf(text, sizeof(text), "%.1f", mean);
		batch = json_object_new_double_s(mean, text);
	}
	json_object_object_add(row, "batch", batch);
}

/* Return: a key for a device or a CQ, in a buffer that the next call reuses. */
static const char *identity(const json_object *row)
{
	static char key[32 + IB_DIM_DEV_NAME_BYTES];

	snprintf(key, sizeof(key), "%s %s", row_text(row, "cqn"), row_text(row, "dev"));
	return key;
}

static void add_all_rates(json_object *old_rows, json_object *rows, double secs)
{
	json_object *earlier = must(json_object_new_object()), *row;

	for_each_row(row, old_rows)
		json_object_object_add(earlier, identity(row), json_object_get(row));
	for_each_row(row, rows)
		if (row_has(row, "completions"))
			add_rates(json_object_object_get(earlier, identity(row)) ?: row,
				  row, secs);
	json_object_put(earlier);
}

bool sample_advance(struct sample *sample, const char *dev, unsigned int msecs)
{
	struct sample old = *sample;
	bool ok;

	poll(NULL, 0, msecs);
	*sample = (struct sample) {};
	ok = sample_take(sample, dev);
	if (ok) {
		add_all_rates(old.devices, sample->devices, sample->at_secs - old.at_secs);
		add_all_rates(old.cqs, sample->cqs, sample->at_secs - old.at_secs);
	}
	sample_free(&old);
	return ok;
}

void sample_free(struct sample *sample)
{
	json_object_put(sample->devices);
	json_object_put(sample->cqs);
	json_object_put(sample->stalled_qps);
}
