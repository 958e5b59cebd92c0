// SPDX-License-Identifier: GPL-2.0
/* The module, and switching an adapter on and off. */
#include <linux/module.h>

#include "hcasim.h"

struct workqueue_struct *hcasim_workqueue;

int hcasim_adapter_power_on(struct hcasim_adapter *adapter)
{
	const struct hcasim_family *family;
	struct ib_device *ibdev;
	int err;

	lockdep_assert_held(&adapter->mutex);
	if (adapter->ibdev)
		return 0;

	family = &hcasim_families[adapter->settings.family];
	if (family->check) {
		err = family->check(hcasim_adapter_name(adapter),
				    &adapter->settings);
		if (err)
			return err;
	}

	WRITE_ONCE(adapter->unplugged, false);
	ibdev = hcasim_dev_create(adapter);
	if (IS_ERR(ibdev))
		return PTR_ERR(ibdev);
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

	hcasim_dev_destroy(to_hcasim(adapter->ibdev));
	adapter->ibdev = NULL;
}

/* Make a running device notice that a setting has changed. */
void hcasim_adapter_apply(struct hcasim_adapter *adapter)
{
	lockdep_assert_held(&adapter->mutex);
	if (adapter->ibdev)
		hcasim_dev_apply_settings(to_hcasim(adapter->ibdev));
}

int hcasim_adapter_fire_unarmed(struct hcasim_adapter *adapter)
{
	lockdep_assert_held(&adapter->mutex);
	if (!adapter->ibdev)
		return -ENODEV;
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

static int __init hcasim_init(void)
{
	int err;

	/* Storage consumers wait for this queue while reclaiming memory. */
	hcasim_workqueue = alloc_workqueue("hcasim",
					   WQ_HIGHPRI | WQ_MEM_RECLAIM, 0);
	if (!hcasim_workqueue)
		return -ENOMEM;
	hcasim_debugfs_init();

	config_group_init(&hcasim_subsystem.su_group);
	mutex_init(&hcasim_subsystem.su_mutex);
	err = configfs_register_subsystem(&hcasim_subsystem);
	if (err) {
		hcasim_debugfs_exit();
		destroy_workqueue(hcasim_workqueue);
	}
	return err;
}

/* Each adapter's directory pins the module, so none is left by now. */
static void __exit hcasim_exit(void)
{
	configfs_unregister_subsystem(&hcasim_subsystem);
	hcasim_debugfs_exit();
	destroy_workqueue(hcasim_workqueue);
}

module_init(hcasim_init);
module_exit(hcasim_exit);

MODULE_DESCRIPTION("Software RDMA adapter that interrupts as hardware does");
MODULE_LICENSE("GPL");
