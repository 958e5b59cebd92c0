// SPDX-License-Identifier: GPL-2.0
/* With no arguments: whether moderation is helping, and why not where it is not. */

#include "actions.h"
#include "sample.h"
#include "text.h"

#define WATCH_MSECS 1000

/* Fewer holds or listens than one in so many interrupts are only the policy's trials. */
#define INTERRUPTS_PER_HOLD 10

/* From most to least telling; a device takes the first that any CQ has. */
enum verdict {
	HELPING,
	HOLDING,
	NO_GAIN,
	NOT_HOLDING,
	SWITCHED_OFF,
	POLICY_OFF,
	NO_TIMERS,
	OBSERVING,
	IDLE,
	UNMANAGED,
	NO_CQS,
	NR_VERDICTS
};

static const struct {
	const char *word, *state, *reason;
} verdicts[NR_VERDICTS] = {
	[HELPING] = { "helping", "helping",
		      "sparing interrupts, within the latency budget or for a gain in throughput" },
	[HOLDING] = { "holding", "moderating",
		      "held by a policy that does not measure whether that gains" },
	[NO_GAIN] = { "no-gain", "inactive",
		      "not held, since a wait would cost latency and not raise throughput" },
	[NOT_HOLDING] = { "not-holding", "inactive",
			  "not held, since the policy's count is 1" },
	[SWITCHED_OFF] = { "switched-off", "inactive",
			   "adaptive-moderation is off; see 'rdma dev set'" },
	[POLICY_OFF] = { "policy-off", "inactive", "the policy is off" },
	[NO_TIMERS] = { "no-timers", "inactive",
			"not held, since this kernel runs without high-resolution timers" },
	[OBSERVING] = { "observing", "inactive", "the policy is observe, which only counts" },
	[IDLE] = { "idle", "inactive", "idle, with no completions" },
	[UNMANAGED] = { "unmanaged", "inactive",
			"left alone; 'ibdim cq show' says why, under 'unmanaged'" },
	[NO_CQS] = { "no-cqs", "inactive", "nothing uses the device" },
};

static bool is_held(const json_object *cq)
{
	if (row_is(cq, "held-by", "hardware"))
		return row_number(cq, "hold-usecs");
	return (row_number(cq, "holds-per-sec") + row_number(cq, "listens-per-sec")) >
	       row_number(cq, "interrupts-per-sec") / INTERRUPTS_PER_HOLD;
}

static enum verdict judge_cq(const json_object *device, const json_object *cq)
{
	if (row_has(cq, "unmanaged"))
		return UNMANAGED;
	if (row_is(device, "adaptive-moderation", "off"))
		return SWITCHED_OFF;
	if (row_is(cq, "policy", "off"))
		return POLICY_OFF;
	if (row_is(cq, "policy", "observe"))
		return row_is(device, "precise-timers", "off") &&
		       !row_is(device, "policy", "observe") ? NO_TIMERS : OBSERVING;
	if (!row_number(cq, "completions-per-sec"))
		return IDLE;
	if (row_is(cq, "policy", "adaptive"))
		return is_held(cq) ? HELPING : NO_GAIN;
	return is_held(cq) || row_number(cq, "hold-usecs") ? HOLDING : NOT_HOLDING;
}

/* Add "verdict", "reason", and "cqs": how many have each verdict. */
static enum verdict judge_device(json_object *device, json_object *cqs)
{
	json_object *tally = must(json_object_new_object()), *cq;
	unsigned int counts[NR_VERDICTS] = {};
	enum verdict verdict, best = NO_CQS;

	for_each_row(cq, cqs)
		if (row_is(cq, "dev", row_text(device, "dev")))
			counts[judge_cq(device, cq)]++;
	for (verdict = 0; verdict < NR_VERDICTS; verdict++) {
		if (!counts[verdict])
			continue;
		json_object_object_add(tally, verdicts[verdict].word,
				       json_object_new_uint64(counts[verdict]));
		if (verdict < best)
			best = verdict;
	}
	json_object_object_add(device, "verdict", json_object_new_string(verdicts[best].word));
	json_object_object_add(device, "reason", json_object_new_string(verdicts[best].reason));
	json_object_object_add(device, "cqs", tally);
	return best;
}

static void print_device(const json_object *device, enum verdict best)
{
	json_object *tally = json_object_object_get(device, "cqs");
	unsigned long long count = row_number(device, "stalled-qps");
	enum verdict verdict;

	put_word(row_text(device, "dev"), stdout);
	printf(": %s (policy %s, backend %s)\n", verdicts[best].state,
	       row_text(device, "policy"), row_text(device, "backend"));
	if (row_number(device, "completions-per-sec"))
		printf("  %s completions and %s interrupts a second\n",
		       row_text(device, "completions-per-sec"),
		       row_text(device, "interrupts-per-sec"));
	if (count)
		printf("  %llu QP%s stalled; see 'ibdim qp show stalled'\n", count,
		       count == 1 ? "" : "s");
	if (best == NO_CQS)
		printf("  %s\n", verdicts[best].reason);

	for (verdict = 0; verdict < NR_VERDICTS; verdict++) {
		count = row_number(tally, verdicts[verdict].word);
		if (count)
			printf("  %llu CQ%s: %s\n", count, count == 1 ? "" : "s",
			       verdicts[verdict].reason);
	}
}

static void print_summary(const struct sample *sample)
{
	json_object *device;

	for_each_row(device, sample->devices) {
		enum verdict best = judge_device(device, sample->cqs);

		if (!options.json)
			print_device(device, best);
	}
	if (options.json) {
		print_json(sample->devices);
		putchar('\n');
	} else if (!json_object_array_length(sample->devices)) {
		puts("ib_dim is loaded, but there are no RDMA devices to moderate.");
	}
}

bool run_summary(void)
{
	struct sample sample = {};
	bool ok = sample_take(&sample, NULL) && sample_advance(&sample, NULL, WATCH_MSECS);

	if (ok)
		print_summary(&sample);
	sample_free(&sample);
	return ok;
}
