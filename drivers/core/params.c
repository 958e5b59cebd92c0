// SPDX-License-Identifier: GPL-2.0
/* The module parameters, which are each device's first settings. */
#include <linux/moduleparam.h>
#include <linux/printk.h>
#include <linux/sysfs.h>

#include "params.h"

struct ib_dim_settings ib_dim_defaults = {
	.policy = IB_DIM_POLICY_ADAPTIVE,
	.max_usecs = 200,
	.usecs = 50,
	.count = 32,
	.actuator = IB_DIM_ACTUATOR_AUTO,
	.stall_msecs = 2000,
	.latency_budget = 5 + IB_DIM_BUDGET_BIAS,
};

/* Return: the value, or 0, which no setting allows. */
static u32 parse(const struct ib_dim_setting *setting, const char *text)
{
	u32 value;

	if (!setting->words)
		return kstrtou32(text, 10, &value) ? 0 : value + setting->bias;

	for (value = setting->min; value <= setting->max; value++)
		if (!strcasecmp(text, setting->words[value]))
			return value;
	return 0;
}

static int default_set(const char *text, const struct kernel_param *param)
{
	const struct ib_dim_setting *setting = param->arg;
	u32 value = parse(setting, text);

	if (!ib_dim_setting_allows(setting, value)) {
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
	return sysfs_emit(page, "%u\n", value - setting->bias);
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
module_param_cb(latency_budget, &default_ops, SETTING(LATENCY_BUDGET), 0444);
MODULE_PARM_DESC(latency_budget, "The percentage of a round trip that may be spent to save CPU, 0 to 100 (5)");
module_param_cb(usecs, &default_ops, SETTING(USECS), 0444);
MODULE_PARM_DESC(usecs, "The fixed policy's period, 1 to 10000 (50)");
module_param_cb(count, &default_ops, SETTING(COUNT), 0444);
MODULE_PARM_DESC(count, "The fixed policy's completion count, 1 to 65535 (32)");
module_param_cb(actuator, &default_ops, SETTING(ACTUATOR), 0444);
MODULE_PARM_DESC(actuator, "auto (the default) lets fixed and classic use the adapter; software does not");
module_param_cb(stall_msecs, &default_ops, SETTING(STALL_MSECS), 0444);
MODULE_PARM_DESC(stall_msecs, "Time without progress that makes a stall, 100 to 600000 (2000)");
