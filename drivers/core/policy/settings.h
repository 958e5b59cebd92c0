/* SPDX-License-Identifier: GPL-2.0 */
/* What an admin or a consumer can set, and the one table of its limits. */
#ifndef IB_DIM_SETTINGS_H
#define IB_DIM_SETTINGS_H

#include <linux/types.h>
#include <uapi/rdma/ib_dim_netlink.h>

/* In a CQ's own settings, and in a change, zero means "not set here". */
struct ib_dim_settings {
	u32 policy;
	u32 max_usecs;
	u32 usecs;
	u32 count;
	u32 actuator;
	u32 stall_msecs;	/* of a device only */
	u32 latency_budget;	/* percent, plus IB_DIM_BUDGET_BIAS */
};

enum ib_dim_setting_id {
	IB_DIM_SETTING_POLICY,
	IB_DIM_SETTING_MAX_USECS,
	IB_DIM_SETTING_USECS,
	IB_DIM_SETTING_COUNT,
	IB_DIM_SETTING_ACTUATOR,
	IB_DIM_SETTING_STALL_MSECS,
	IB_DIM_SETTING_LATENCY_BUDGET,
	IB_DIM_NR_SETTINGS
};

struct ib_dim_setting {
	const char *key;
	size_t offset;
	u32 min;
	u32 max;
	u32 bias;			/* added to what people write, if that can be 0 */
	const char *const *words;	/* a name for each value, or NULL */
	const char *range;		/* for error messages */
};

extern const struct ib_dim_setting ib_dim_setting_table[IB_DIM_NR_SETTINGS];

static inline u32 ib_dim_setting_get(const struct ib_dim_settings *settings,
				     const struct ib_dim_setting *setting)
{
	return *(const u32 *)((const void *)settings + setting->offset);
}

static inline void ib_dim_setting_put(struct ib_dim_settings *settings,
				      const struct ib_dim_setting *setting,
				      u32 value)
{
	*(u32 *)((void *)settings + setting->offset) = value;
}

bool ib_dim_setting_allows(const struct ib_dim_setting *setting, u32 value);
const struct ib_dim_setting *
ib_dim_settings_first_invalid(const struct ib_dim_settings *change);
void ib_dim_settings_merge(struct ib_dim_settings *settings,
			   const struct ib_dim_settings *change);

#endif /* IB_DIM_SETTINGS_H */
