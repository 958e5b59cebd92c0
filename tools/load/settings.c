// SPDX-License-Identifier: GPL-2.0
/* A load's settings, written as words of the form name=value. */
#include <linux/inet.h>

#include "load.h"

#define MAX_RING 16384

struct setting {
	const char *name;
	size_t offset;
	u32 initial, min, max;
	const char *const *words;	/* a name for each value, or NULL */
};

#define NUMBER(field, _initial, _min, _max) {				\
	.name = #field, .offset = offsetof(struct load_settings, field), \
	.initial = _initial, .min = _min, .max = _max }

#define WORD(field, ...) {						\
	.name = #field, .offset = offsetof(struct load_settings, field), \
	.words = (const char *const []) { __VA_ARGS__, NULL } }

static const struct setting settings[] = {
	WORD(mode, "request", "stream", "multicast"),
	NUMBER(qps, 1, 1, 100000),
	NUMBER(cqs, 1, 1, 100000),
	NUMBER(cqe, 0, 1, INT_MAX),
	WORD(poll, [IB_POLL_SOFTIRQ] = "softirq", [IB_POLL_WORKQUEUE] = "workqueue",
	     [IB_POLL_UNBOUND_WORKQUEUE] = "unbound", [IB_POLL_DIRECT] = "direct"),
	WORD(alloc, "plain", "pool", "dim", "create", "driver"),
	NUMBER(cq_usecs, 0, 1, U16_MAX),
	NUMBER(ring, 0, 1, MAX_RING),
	NUMBER(size, 64, sizeof(u64), SZ_1M),
	NUMBER(seed, 1, 0, U32_MAX),
	WORD(dim_policy, "inherit", "off", "observe", "fixed", "classic",
	     "adaptive", "invalid"),
	NUMBER(dim_max_usecs, 0, 0, U32_MAX),
	NUMBER(dim_usecs, 0, 0, U32_MAX),
	NUMBER(dim_count, 0, 0, U32_MAX),
	NUMBER(depth, 1, 1, MAX_RING / 4),
	NUMBER(count, 0, 0, U32_MAX),
	NUMBER(msecs, 0, 0, U32_MAX),
	NUMBER(think_usecs, 0, 0, USEC_PER_SEC),
	WORD(think, "fixed", "random"),
	NUMBER(burst, 1, 1, U32_MAX),
	NUMBER(signal, 1, 1, MAX_RING),
	NUMBER(shuffle, 0, 0, 1),
	NUMBER(bad_posts, 0, 0, 1),
	WORD(sabotage, "none", "corrupt", "lost", "duplicated", "key"),
	NUMBER(patience_msecs, 30000, 1, U32_MAX),
	NUMBER(starve, 0, 0, 1),
	NUMBER(stuck, 0, 0, 1),
	NUMBER(drain, 1, 0, 1),
	NUMBER(stop, 0, 0, 1),
};

#define FIRST_LIVE offsetof(struct load_settings, depth)

static u32 *value_of(struct load_settings *set, const struct setting *setting)
{
	return (void *)set + setting->offset;
}

void load_settings_init(struct load_settings *set)
{
	int i;

	set->addr = htonl(INADDR_LOOPBACK);
	for (i = 0; i < ARRAY_SIZE(settings); i++)
		*value_of(set, &settings[i]) = settings[i].initial;
}

static int refuse(const char *why)
{
	pr_err("%s\n", why);
	return -EINVAL;
}

static int parse_value(const struct setting *setting, const char *text,
		       u32 *value)
{
	int index;

	if (!setting->words) {
		if (!kstrtou32(text, 10, value) && *value >= setting->min &&
		    *value <= setting->max)
			return 0;
		pr_err("%s must be from %u to %u\n", setting->name, setting->min,
		       setting->max);
		return -EINVAL;
	}
	index = match_string(setting->words, -1, text);
	if (index < 0) {
		pr_err("%s cannot be '%s'\n", setting->name, text);
		return -EINVAL;
	}
	*value = index;
	return 0;
}

static int parse_word(struct load_settings *set, char *text)
{
	const char *name = strsep(&text, "=");
	int i;

	if (!text)
		return refuse("a setting is name=value");
	if (!strcmp(name, "dev"))
		return strscpy(set->dev, text, sizeof(set->dev)) < 0 ? -ENODEV : 0;
	if (!strcmp(name, "addr"))
		return in4_pton(text, -1, (u8 *)&set->addr, -1, NULL) ?
		       0 : refuse("addr must be an IPv4 address");
	for (i = 0; i < ARRAY_SIZE(settings); i++)
		if (!strcmp(name, settings[i].name))
			return parse_value(&settings[i], text,
					   value_of(set, &settings[i]));
	pr_err("there is no setting '%s'\n", name);
	return -EINVAL;
}

static int check(const struct load_settings *set)
{
	bool may_sleep = set->poll == IB_POLL_WORKQUEUE ||
			 set->poll == IB_POLL_UNBOUND_WORKQUEUE;

	if (set->size % sizeof(u64))
		return refuse("size must be a multiple of 8");
	if (set->depth > set->ring || set->signal > set->ring)
		return refuse("neither depth nor signal may exceed ring");
	if (set->stuck && !may_sleep)
		return refuse("stuck needs poll=workqueue or poll=unbound");
	if (set->alloc == LOAD_ALLOC_POOL &&
	    (!set->drain || set->poll == IB_POLL_DIRECT))
		return refuse("alloc=pool rules out drain=0 and poll=direct");
	if (set->alloc == LOAD_ALLOC_CREATE && set->poll == IB_POLL_DIRECT)
		return refuse("alloc=create rules out poll=direct");
	return 0;
}

/* All of @text is taken, or none. Only the @first may change what is built. */
int load_settings_parse(struct load_settings *set, char *text, bool first)
{
	struct load_settings wanted = *set;
	char *word;
	int err, i;

	while ((word = strsep(&text, " \t\n"))) {
		err = *word ? parse_word(&wanted, word) : 0;
		if (err)
			return err;
	}
	if (!wanted.ring)
		wanted.ring = max3(4 * wanted.depth, wanted.signal,
				   wanted.mode == LOAD_MULTICAST ? 128U : 16U);
	err = check(&wanted);
	if (err)
		return err;

	if (first)
		*set = wanted;
	else if (memcmp(set, &wanted, FIRST_LIVE))
		return refuse("that cannot change once the load is set up");
	for (i = 0; i < ARRAY_SIZE(settings); i++)
		WRITE_ONCE(*value_of(set, &settings[i]),
			   *value_of(&wanted, &settings[i]));
	return 0;
}
