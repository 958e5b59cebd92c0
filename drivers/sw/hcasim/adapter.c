// SPDX-License-Identifier: GPL-2.0
/* The module, and switching an adapter on and off. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "hcasim.h"

#define MAX_RECV_SGE 32

struct workqueue_struct *hcasim_workqueue;
struct workqueue_struct *hcasim_data_workqueue;

/* The attributes that follow from the family and the settings alone. */
void hcasim_adapter_describe(const struct hcasim_adapter *adapter,
			     struct ib_device_attr *attr)
{
	const struct hcasim_settings *set = &adapter->settings;
	const struct hcasim_family *family = adapter->family;

	*attr = (struct ib_device_attr) {
		.vendor_id = family->vendor_id,
		.vendor_part_id = set->part_id,
		.device_cap_flags = IB_DEVICE_MEM_MGT_EXTENSIONS,
		.max_mr_size = U64_MAX,
		.max_pd = INT_MAX,
		.max_qp = 1 << set->log_num_qp,
		.max_qp_wr = family->max_qp_wr,
		.max_send_sge = set->wqe_max_sgl,
		.max_recv_sge = min_t(u32, set->wqe_max_sgl, MAX_RECV_SGE),
		.max_sge_rd = set->wqe_max_sgl,
		.max_cq = 1 << set->log_num_cq,
		.max_srq = 1 << set->log_num_srq,
		.max_srq_wr = family->max_qp_wr,
		.max_srq_sge = set->srq_max_sgl,
	};
	if (set->moderation == HCASIM_MODERATION_FROM_EVENT ||
	    set->moderation == HCASIM_MODERATION_FROM_COMPLETION) {
		attr->cq_caps.max_cq_moderation_count = U16_MAX;
		attr->cq_caps.max_cq_moderation_period = family->max_cq_usecs;
	}
}
EXPORT_SYMBOL_GPL(hcasim_adapter_describe);

/* hcasim_rvt is loaded on demand, so that the other families need no rdmavt. */
static const struct hcasim_engine *get_engine(struct hcasim_adapter *adapter)
{
	const struct hcasim_engine *engine = &hcasim_own_engine;

	if (adapter->family->rdmavt)
		engine = symbol_request(hcasim_rvt_engine);
	if (!engine)
		pr_err("%s: this family needs the hcasim_rvt module\n",
		       hcasim_adapter_name(adapter));
	return engine;
}

static void put_engine(struct hcasim_adapter *adapter)
{
	if (adapter->family->rdmavt)
		symbol_put(hcasim_rvt_engine);
}

int hcasim_adapter_power_on(struct hcasim_adapter *adapter)
{
	struct ib_device *ibdev;
	int err;

	lockdep_assert_held(&adapter->mutex);
	if (adapter->ibdev)
		return 0;

	adapter->family = &hcasim_families[adapter->settings.family];
	if (adapter->family->check) {
		err = adapter->family->check(hcasim_adapter_name(adapter),
					     &adapter->settings);
		if (err)
			return err;
	}
	adapter->engine = get_engine(adapter);
	if (!adapter->engine)
		return -ENOENT;

	WRITE_ONCE(adapter->unplugged, false);
	ibdev = adapter->engine->create(adapter);
	if (IS_ERR(ibdev)) {
		put_engine(adapter);
		return PTR_ERR(ibdev);
	}
	adapter->ibdev = ibdev;
	return 0;
}

void hcasim_adapter_power_off(struct hcasim_adapter *adapter)
{
	lockdep_assert_held(&adapter->mutex);
	if (!adapter->ibdev)
		return;

	/* Consumers are about to drain their QPs, which a fault could block. */
	memset(&adapter->settings.faults, 0, sizeof(adapter->settings.faults));
	hcasim_adapter_apply(adapter);

	adapter->engine->destroy(adapter->ibdev);
	put_engine(adapter);
	adapter->ibdev = NULL;
}

/* Make a running device notice that a setting has changed. */
void hcasim_adapter_apply(struct hcasim_adapter *adapter)
{
	lockdep_assert_held(&adapter->mutex);
	if (adapter->ibdev)
		adapter->engine->apply_settings(adapter->ibdev);
}

int hcasim_adapter_fire_unarmed(struct hcasim_adapter *adapter)
{
	lockdep_assert_held(&adapter->mutex);
	if (!adapter->ibdev)
		return -ENODEV;
	if (adapter->family->rdmavt)
		return -EOPNOTSUPP;
	hcasim_event_fire_unarmed(to_hcasim(adapter->ibdev));
	return 0;
}

static void unplug_work(struct work_struct *work)
{
	struct hcasim_adapter *adapter =
		container_of(work, struct hcasim_adapter, unplug_work);

	mutex_lock(&adapter->mutex);
	if (READ_ONCE(adapter->unplugged))
		hcasim_adapter_power_off(adapter);
	mutex_unlock(&adapter->mutex);
}

/* Power off soon: the caller holds RTNL, which unregistering a device needs. */
void hcasim_adapter_unplug(struct hcasim_adapter *adapter)
{
	WRITE_ONCE(adapter->unplugged, true);
	queue_work(system_long_wq, &adapter->unplug_work);
}

void hcasim_adapter_init(struct hcasim_adapter *adapter)
{
	mutex_init(&adapter->mutex);
	INIT_WORK(&adapter->unplug_work, unplug_work);
	adapter->settings = hcasim_families[HCASIM_GENERIC].defaults;
}

void hcasim_adapter_cleanup(struct hcasim_adapter *adapter)
{
	mutex_lock(&adapter->mutex);
	hcasim_adapter_power_off(adapter);
	mutex_unlock(&adapter->mutex);
	cancel_work_sync(&adapter->unplug_work);
}

static void destroy_workqueues(void)
{
	if (hcasim_workqueue)
		destroy_workqueue(hcasim_workqueue);
	if (hcasim_data_workqueue)
		destroy_workqueue(hcasim_data_workqueue);
}

static int __init hcasim_init(void)
{
	/* Storage consumers wait for these queues while reclaiming memory. */
	const unsigned int flags = WQ_HIGHPRI | WQ_MEM_RECLAIM;
	int err;

	hcasim_workqueue = alloc_workqueue("hcasim", flags, 0);
	hcasim_data_workqueue = alloc_workqueue("hcasim_data", flags, 0);
	if (!hcasim_workqueue || !hcasim_data_workqueue) {
		destroy_workqueues();
		return -ENOMEM;
	}
	hcasim_debugfs_init();

	config_group_init(&hcasim_subsystem.su_group);
	mutex_init(&hcasim_subsystem.su_mutex);
	err = configfs_register_subsystem(&hcasim_subsystem);
	if (err) {
		hcasim_debugfs_exit();
		destroy_workqueues();
	}
	return err;
}

/* Each adapter's directory pins the module, so none is left by now. */
static void __exit hcasim_exit(void)
{
	configfs_unregister_subsystem(&hcasim_subsystem);
	hcasim_debugfs_exit();
	destroy_workqueues();
}

module_init(hcasim_init);
module_exit(hcasim_exit);

MODULE_DESCRIPTION("Software RDMA adapter that interrupts as hardware does");
MODULE_LICENSE("GPL");
