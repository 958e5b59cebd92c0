// SPDX-License-Identifier: GPL-2.0
/* The settings' limits, and their defaults as module parameters. */
#include <linux/moduleparam.h>
#include <linux/sysfs.h>
#include <rdma/ib_dim.h>

#include "settings.h"

struct ib_dim_settings ib_dim_defaults = {
	.policy = IB_DIM_POLICY_ADAPTIVE,
	.max_usecs = 200,
	.usecs = 50,
	.count = 32,
	.actuator = IB_DIM_ACTUATOR_AUTO,
	.stall_msecs = 2000,
};

static const char *const policy_words[] = {
	[IB_DIM_POLICY_OFF] = "off",
	[IB_DIM_POLICY_OBSERVE] = "observe",
	[IB_DIM_POLICY_FIXED] = "fixed",
	[IB_DIM_POLICY_CLASSIC] = "classic",
	[IB_DIM_POLICY_ADAPTIVE] = "adaptive",
};

static const char *const actuator_words[] = {
	[IB_DIM_ACTUATOR_AUTO] = "auto",
	[IB_DIM_ACTUATOR_SOFTWARE] = "software",
};

#define NUMBER(_key, field, _min, _max) {				\
	.key = _key, .offset = offsetof(struct ib_dim_settings, field),	\
	.min = _min, .max = _max,					\
	.range = __stringify(_min) " to " __stringify(_max) }

#define WORD(field, _range) {						\
	.key = #field, .offset = offsetof(struct ib_dim_settings, field), \
	.min = 1, .max = ARRAY_SIZE(field##_words) - 1,			\
	.words = field##_words, .range = _range }

const struct ib_dim_setting ib_dim_setting_table[IB_DIM_NR_SETTINGS] = {
	[IB_DIM_SETTING_POLICY] =
		WORD(policy, "off, observe, fixed, classic or adaptive"),
	[IB_DIM_SETTING_MAX_USECS] =
		NUMBER("max-usecs", max_usecs, 1, IB_DIM_USECS_MAX),
	[IB_DIM_SETTING_USECS] = NUMBER("usecs", usecs, 1, IB_DIM_USECS_MAX),
	[IB_DIM_SETTING_COUNT] = NUMBER("count", count, 1, IB_DIM_COUNT_MAX),
	[IB_DIM_SETTING_ACTUATOR] = WORD(actuator, "auto or software"),
	[IB_DIM_SETTING_STALL_MSECS] =
		NUMBER("stall-msecs", stall_msecs, IB_DIM_STALL_MSECS_MIN,
		       IB_DIM_STALL_MSECS_MAX),
};

static bool in_limits(const struct ib_dim_setting *setting, u32 value)
{
	return value >= setting->min && value <= setting->max;
}

const struct ib_dim_setting *
ib_dim_settings_first_invalid(const struct ib_dim_settings *change)
{
	int id;

	for (id = 0; id < IB_DIM_NR_SETTINGS; id++) {
		const struct ib_dim_setting *setting = &ib_dim_setting_table[id];
		u32 value = ib_dim_setting_get(change, setting);

		if (value && !in_limits(setting, value))
			return setting;
	}
	return NULL;
}

void ib_dim_settings_merge(struct ib_dim_settings *settings,
			   const struct ib_dim_settings *change)
{
	int id;

	for (id = 0; id < IB_DIM_NR_SETTINGS; id++) {
		const struct ib_dim_setting *setting = &ib_dim_setting_table[id];
		u32 value = ib_dim_setting_get(change, setting);

		if (value)
			ib_dim_setting_put(settings, setting, value);
	}
}

/* Return: the value, or 0, which no setting allows. */
static u32 parse(const struct ib_dim_setting *setting, const char *text)
{
	u32 value;

	if (!setting->words)
		return kstrtou32(text, 10, &value) ? 0 : value;

	for (value = setting->min; value <= setting->max; value++)
		if (!strcasecmp(text, setting->words[value]))
			return value;
	return 0;
}

static int default_set(const char *text, const struct kernel_param *param)
{
	const struct ib_dim_setting *setting = param->arg;
	u32 value = parse(setting, text);

	if (!in_limits(setting, value)) {
		pr_err("%s must be %s\n", param->name, setting->range);
		return -EINVAL;
	}
	ib_dim_setting_put(&ib_dim_defaults, setting, value);
	return 0;
}

static int default_get(char *page, const struct kernel_param *param)
{
	const struct ib_dim_setting *setting = param->arg;
	u32 value = ib_dim_setting_get(&ib_dim_defaults, setting);

	if (setting->words)
		return sysfs_emit(page, "%s\n", setting->words[value]);
	return sysfs_emit(page, "%u\n", value);
}

static const struct kernel_param_ops default_ops = {
	.set = default_set,
	.get = default_get,
};

#define SETTING(id) ((void *)&ib_dim_setting_table[IB_DIM_SETTING_##id])

module_param_cb(policy, &default_ops, SETTING(POLICY), 0444);
MODULE_PARM_DESC(policy, "off, observe, fixed, classic or adaptive (the default)");
module_param_cb(max_usecs, &default_ops, SETTING(MAX_USECS), 0444);
MODULE_PARM_DESC(max_usecs, "The longest hold, 1 to 10000 (200)");
module_param_cb(usecs, &default_ops, SETTING(USECS), 0444);
MODULE_PARM_DESC(usecs, "The fixed policy's period, 1 to 10000 (50)");
module_param_cb(count, &default_ops, SETTING(COUNT), 0444);
MODULE_PARM_DESC(count, "The fixed policy's completion count, 1 to 65535 (32)");
module_param_cb(actuator, &default_ops, SETTING(ACTUATOR), 0444);
MODULE_PARM_DESC(actuator, "auto (the default) lets fixed and classic use the adapter; software does not");
module_param_cb(stall_msecs, &default_ops, SETTING(STALL_MSECS), 0444);
MODULE_PARM_DESC(stall_msecs, "Time without progress that makes a stall, 100 to 600000 (2000)");
