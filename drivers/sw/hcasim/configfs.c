// SPDX-License-Identifier: GPL-2.0
/* configfs: a directory for each adapter, and a file for each setting. */
#include <linux/module.h>
#include <linux/slab.h>

#include "adapter.h"

/*
 * A setting is one of @words, which stands for its index, or if @max is not
 * zero, a number from @min to @max.
 */
struct setting {
	const char *name;
	size_t offset;
	const char *const *words;
	u32 min, max;
	bool live;	/* may change while the adapter is powered */
};

static const char *const moderation_words[] = {
	[HCASIM_MODERATION_NONE] = "none",
	[HCASIM_MODERATION_FROM_EVENT] = "from_event",
	[HCASIM_MODERATION_FROM_COMPLETION] = "from_completion",
	[HCASIM_MODERATION_UNSUPPORTED] = "unsupported",
	NULL
};

static const char *const arming_words[] = {
	[HCASIM_ARMING_EVENT] = "event",
	[HCASIM_ARMING_REPORT] = "report",
	[HCASIM_ARMING_COUNT] = "count",
	[HCASIM_ARMING_REPORT_UNARMED] = "report_unarmed",
	[HCASIM_ARMING_REPORT_EVENT] = "report_event",
	[HCASIM_ARMING_REPORT_LATCHED] = "report_latched",
	NULL
};

static const char *const context_words[] = {
	[HCASIM_CONTEXT_HARDIRQ] = "hardirq",
	[HCASIM_CONTEXT_TASKLET] = "tasklet",
	[HCASIM_CONTEXT_WORKQUEUE] = "workqueue",
	[HCASIM_CONTEXT_CQ_LOCK] = "cq_lock",
	NULL
};

static const char *const victim_words[] = {
	[HCASIM_NO_QP] = "none",
	[HCASIM_ALL_QPS] = "all",
	NULL
};

static struct hcasim_adapter *to_adapter(struct config_item *item)
{
	return container_of(item, struct hcasim_adapter, item);
}

static u32 *setting_value(struct config_item *item, const struct setting *set)
{
	return (void *)&to_adapter(item)->settings + set->offset;
}

static void explain_range(struct config_item *item, const struct setting *set)
{
	const char *const *word;
	char range[96];
	int len = 0;

	for (word = set->words; word && *word; word++)
		len += scnprintf(range + len, sizeof(range) - len, "%s%s",
				 len ? ", " : "one of ", *word);
	if (set->max)
		scnprintf(range + len, sizeof(range) - len, "%sfrom %u to %u",
			  len ? ", or " : "", set->min, set->max);
	pr_err("%s: %s must be %s\n", config_item_name(item), set->name, range);
}

static int parse(struct config_item *item, const struct setting *set,
		 const char *text, u32 *value)
{
	int index = set->words ? __sysfs_match_string(set->words, -1, text) : -1;

	if (index >= 0) {
		*value = index;
		return 0;
	}
	if (set->max && !kstrtou32(text, 0, value) &&
	    *value >= set->min && *value <= set->max)
		return 0;
	explain_range(item, set);
	return -EINVAL;
}

static int check_powered_off(struct config_item *item, const char *name)
{
	if (!to_adapter(item)->ibdev)
		return 0;
	pr_err("%s: %s can change only while power is 0\n",
	       config_item_name(item), name);
	return -EBUSY;
}

static ssize_t setting_show(struct config_item *item, const struct setting *set,
			    char *page)
{
	u32 value = READ_ONCE(*setting_value(item, set));

	if (set->words && (!set->max || value < set->min))
		return sprintf(page, "%s\n", set->words[value]);
	return sprintf(page, "%u\n", value);
}

static ssize_t setting_store(struct config_item *item,
			     const struct setting *set, const char *page,
			     size_t len)
{
	struct hcasim_adapter *adapter = to_adapter(item);
	u32 *field = setting_value(item, set);
	u32 value;
	int err;

	err = parse(item, set, page, &value);
	if (err)
		return err;

	mutex_lock(&adapter->mutex);
	if (!set->live)
		err = check_powered_off(item, set->name);
	if (!err) {
		if (field == &adapter->settings.family)
			adapter->settings = hcasim_families[value].defaults;
		WRITE_ONCE(*field, value);
		hcasim_adapter_apply(adapter);
	}
	mutex_unlock(&adapter->mutex);
	return err ?: len;
}

/* configfs does not tell a method which attribute it was called for. */
#define SETTING_IN(group, field, ...)					\
static const struct setting field##_setting = {				\
	.name = #field,							\
	.offset = offsetof(struct hcasim_settings, group field),		\
	__VA_ARGS__							\
};									\
static ssize_t field##_show(struct config_item *item, char *page)	\
{									\
	return setting_show(item, &field##_setting, page);		\
}									\
static ssize_t field##_store(struct config_item *item,			\
			     const char *page, size_t len)		\
{									\
	return setting_store(item, &field##_setting, page, len);	\
}									\
static struct configfs_attribute attr_##field = {			\
	.ca_name = #field,						\
	.ca_mode = 0644,						\
	.ca_owner = THIS_MODULE,					\
	.show = field##_show,						\
	.store = field##_store,						\
}

#define SETTING(field, ...) SETTING_IN(, field, __VA_ARGS__)
#define FAULT(field, ...) SETTING_IN(faults., field, .live = true, __VA_ARGS__)
#define QP_FAULT(field)							\
	FAULT(field, .words = victim_words, .min = HCASIM_FIRST_QPN,	\
	      .max = HCASIM_LAST_QPN)
#define COUNTED_FAULT(field) FAULT(field, .max = U32_MAX)

SETTING(family, .words = hcasim_family_names);
SETTING(part_id, .max = U16_MAX);
SETTING(moderation, .words = moderation_words);
SETTING(use_cq_dim, .max = 1);
SETTING(arming, .words = arming_words);
SETTING(event_context, .words = context_words);
SETTING(pre_destroy_cq, .max = 1);
SETTING(log_num_qp, .min = 1, .max = 23);
SETTING(log_num_cq, .min = 1, .max = 23);
SETTING(log_num_srq, .max = 23);
SETTING(wqe_max_sgl, .min = 1, .max = 64);
SETTING(srq_max_sgl, .min = 1, .max = 64);
SETTING(nes_drv_opt, .max = 0x1fff);
SETTING(interrupt_mod_interval, .max = U16_MAX);
SETTING(link_latency_ns, .max = NSEC_PER_SEC, .live = true);
SETTING(link_rate_mbps, .min = 1, .max = 1600000, .live = true);
SETTING(modify_cq_usecs, .max = 60 * USEC_PER_SEC, .live = true);
SETTING(query_qp_usecs, .max = 60 * USEC_PER_SEC, .live = true);
SETTING(hide_path, .max = 1, .live = true);
SETTING(cq_count, .max = U16_MAX, .live = true);
SETTING(cq_usecs, .max = U16_MAX, .live = true);
QP_FAULT(stall);
QP_FAULT(withhold_flush);
QP_FAULT(starve_receives);
QP_FAULT(refuse_receives);
FAULT(linger_msecs, .max = 10 * MSEC_PER_SEC);
COUNTED_FAULT(drop_interrupts);
COUNTED_FAULT(fail_modify_cq);
COUNTED_FAULT(fail_poll_cq);
COUNTED_FAULT(fail_req_notify_cq);

static ssize_t netdev_show(struct config_item *item, char *page)
{
	struct hcasim_adapter *adapter = to_adapter(item);
	ssize_t len;

	mutex_lock(&adapter->mutex);
	len = sprintf(page, "%s\n", adapter->netdev_name);
	mutex_unlock(&adapter->mutex);
	return len;
}

static ssize_t netdev_store(struct config_item *item, const char *page,
			    size_t len)
{
	struct hcasim_adapter *adapter = to_adapter(item);
	size_t name_len = len - (len && page[len - 1] == '\n');
	char name[IFNAMSIZ] = "";
	int err;

	if (name_len < IFNAMSIZ)
		memcpy(name, page, name_len);
	if (!dev_valid_name(name)) {
		pr_err("%s: netdev must be an interface name of 1 to %d characters\n",
		       config_item_name(item), IFNAMSIZ - 1);
		return -EINVAL;
	}

	mutex_lock(&adapter->mutex);
	err = check_powered_off(item, "netdev");
	if (!err)
		strscpy(adapter->netdev_name, name, IFNAMSIZ);
	mutex_unlock(&adapter->mutex);
	return err ?: len;
}
CONFIGFS_ATTR(, netdev);

static ssize_t power_show(struct config_item *item, char *page)
{
	return sprintf(page, "%d\n", !!READ_ONCE(to_adapter(item)->ibdev));
}

static ssize_t power_store(struct config_item *item, const char *page,
			   size_t len)
{
	static const struct setting set = { .name = "power", .max = 1 };
	struct hcasim_adapter *adapter = to_adapter(item);
	u32 on;
	int err;

	err = parse(item, &set, page, &on);
	if (err)
		return err;

	mutex_lock(&adapter->mutex);
	if (on)
		err = hcasim_adapter_power_on(adapter);
	else
		hcasim_adapter_power_off(adapter);
	mutex_unlock(&adapter->mutex);
	return err ?: len;
}
CONFIGFS_ATTR(, power);

static ssize_t fire_unarmed_store(struct config_item *item, const char *page,
				  size_t len)
{
	static const struct setting set = {
		.name = "fire_unarmed", .min = 1, .max = 1
	};
	struct hcasim_adapter *adapter = to_adapter(item);
	u32 value;
	int err;

	err = parse(item, &set, page, &value);
	if (err)
		return err;

	mutex_lock(&adapter->mutex);
	err = hcasim_adapter_fire_unarmed(adapter);
	mutex_unlock(&adapter->mutex);
	return err ?: len;
}
CONFIGFS_ATTR_WO(, fire_unarmed);

static struct configfs_attribute *adapter_attrs[] = {
	&attr_family,
	&attr_netdev,
	&attr_power,
	&attr_part_id,
	&attr_moderation,
	&attr_use_cq_dim,
	&attr_arming,
	&attr_event_context,
	&attr_pre_destroy_cq,
	&attr_log_num_qp,
	&attr_log_num_cq,
	&attr_log_num_srq,
	&attr_wqe_max_sgl,
	&attr_srq_max_sgl,
	&attr_nes_drv_opt,
	&attr_interrupt_mod_interval,
	&attr_link_latency_ns,
	&attr_link_rate_mbps,
	&attr_modify_cq_usecs,
	&attr_query_qp_usecs,
	&attr_hide_path,
	&attr_cq_count,
	&attr_cq_usecs,
	&attr_stall,
	&attr_withhold_flush,
	&attr_starve_receives,
	&attr_refuse_receives,
	&attr_linger_msecs,
	&attr_drop_interrupts,
	&attr_fail_modify_cq,
	&attr_fail_poll_cq,
	&attr_fail_req_notify_cq,
	&attr_fire_unarmed,
	NULL
};

static void adapter_release(struct config_item *item)
{
	kfree(to_adapter(item));
}

static struct configfs_item_operations adapter_item_ops = {
	.release = adapter_release,
};

static const struct config_item_type adapter_type = {
	.ct_owner = THIS_MODULE,
	.ct_item_ops = &adapter_item_ops,
	.ct_attrs = adapter_attrs,
};

static struct config_item *make_adapter(struct config_group *group,
					const char *name)
{
	struct hcasim_adapter *adapter;

	/* ib_register_device() would take a name with a % for a format. */
	if (strlen(name) >= IB_DEVICE_NAME_MAX || strpbrk(name, "% \t\n")) {
		pr_err("a name must have 1 to %d characters, with no %% or space\n",
		       IB_DEVICE_NAME_MAX - 1);
		return ERR_PTR(-EINVAL);
	}

	adapter = kzalloc(sizeof(*adapter), GFP_KERNEL);
	if (!adapter)
		return ERR_PTR(-ENOMEM);
	hcasim_adapter_init(adapter);
	config_item_init_type_name(&adapter->item, name, &adapter_type);
	return &adapter->item;
}

/* configfs has shut out writers by now, so nobody can power it on again. */
static void drop_adapter(struct config_group *group, struct config_item *item)
{
	hcasim_adapter_cleanup(to_adapter(item));
	config_item_put(item);
}

static struct configfs_group_operations root_group_ops = {
	.make_item = make_adapter,
	.drop_item = drop_adapter,
};

static const struct config_item_type root_type = {
	.ct_owner = THIS_MODULE,
	.ct_group_ops = &root_group_ops,
};

struct configfs_subsystem hcasim_subsystem = {
	.su_group.cg_item = {
		.ci_namebuf = "hcasim",
		.ci_type = &root_type,
	},
};
