// SPDX-License-Identifier: GPL-2.0
/* The settings' limits. */
#include <linux/kernel.h>
#include <linux/stringify.h>

#include "settings.h"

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

#define BIASED(_key, field, _min, _max, _bias) {			\
	.key = _key, .offset = offsetof(struct ib_dim_settings, field),	\
	.min = _min, .max = _max, .bias = _bias,			\
	.range = __stringify(_min) " to " __stringify(_max) }

#define NUMBER(key, field, min, max) BIASED(key, field, min, max, 0)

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
	[IB_DIM_SETTING_LATENCY_BUDGET] =
		BIASED("latency-budget", latency_budget, 0, IB_DIM_BUDGET_MAX, IB_DIM_BUDGET_BIAS),
};

bool ib_dim_setting_allows(const struct ib_dim_setting *setting, u32 value)
{
	return value >= setting->min + setting->bias && value <= setting->max + setting->bias;
}

const struct ib_dim_setting *
ib_dim_settings_first_invalid(const struct ib_dim_settings *change)
{
	int id;

	for (id = 0; id < IB_DIM_NR_SETTINGS; id++) {
		const struct ib_dim_setting *setting = &ib_dim_setting_table[id];
		u32 value = ib_dim_setting_get(change, setting);

		if (value && !ib_dim_setting_allows(setting, value))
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
