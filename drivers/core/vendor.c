// SPDX-License-Identifier: GPL-2.0
/*
 * The registry: which back end serves which device.
 *
 * Neither side pins the other, so that either can be removed at any time. A
 * back end is referenced only while it is being bound. After that the module
 * notifier, which runs before a module's memory is freed, takes it off its
 * devices, under the lock that every call into it holds.
 */
#include <linux/debugfs.h>
#include <linux/kmod.h>

#include "vendor.h"

static const struct ib_dim_vendor generic = { .name = "generic" };

/* Guards the list and each device's binding. Taken before dev->lock. */
static DEFINE_MUTEX(registry_lock);
static LIST_HEAD(served);

/* The driver ids whose back ends are yet to be asked for. */
static DECLARE_BITMAP(wanted, U8_MAX);

/* Also waits for the file's readers, which call the back end with no lock. */
static void remove_qp_file(struct ib_dim_dev *dev)
{
	debugfs_remove(dev->vendor_file);
	dev->vendor_file = NULL;
}

static void bind(struct ib_dim_dev *dev, const struct ib_dim_vendor *vendor)
{
	static const struct ib_dim_settings no_change;

	lockdep_assert_held(&registry_lock);

	remove_qp_file(dev);
	mutex_lock(&dev->lock);
	dev->vendor = vendor;
	dev->vendor_forbids = vendor->forbids_moderation &&
			      vendor->forbids_moderation(dev->ibdev);
	ib_dim_dev_configure(dev, &no_change);
	mutex_unlock(&dev->lock);
	if (vendor->qp_file)
		dev->vendor_file = ib_dim_vendor_create_qp_file(dev);
}

/* Return: false if no loaded module claims the device's driver id. */
static bool bind_if_loaded(struct ib_dim_dev *dev)
{
	const struct ib_dim_vendor *const *found;
	char symbol[32];

	snprintf(symbol, sizeof(symbol), IB_DIM_VENDOR_SYMBOL "%u",
		 dev->ibdev->ops.driver_id);
	found = __symbol_get(symbol);
	if (!found)
		return false;
	if (!(*found)->match || (*found)->match(dev->ibdev))
		bind(dev, *found);
	__symbol_put(symbol);
	return true;
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	struct ib_dim_dev *dev;

	mutex_lock(&registry_lock);
	list_for_each_entry(dev, &served, vendor_node) {
		if (dev->vendor == &generic) {
			if (state == MODULE_STATE_LIVE)
				bind_if_loaded(dev);
		} else if (state == MODULE_STATE_GOING &&
			   within_module((unsigned long)dev->vendor, module)) {
			bind(dev, &generic);
		}
	}
	mutex_unlock(&registry_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_watcher = { .notifier_call = module_changed };

/*
 * Devices are added under ib_core's locks. Loading any module waits for all
 * asynchronous probes, and an adapter's may want those locks: hence a work item.
 */
static void load_wanted(struct work_struct *work)
{
	unsigned int id;

	for_each_set_bit(id, wanted, U8_MAX) {
		clear_bit(id, wanted);
		request_module(IB_DIM_VENDOR_ALIAS "%u", id);
	}
}

static DECLARE_WORK(loader, load_wanted);

/* The device's debugfs directory must exist from now until its removal. */
void ib_dim_vendor_add(struct ib_dim_dev *dev)
{
	unsigned int id = dev->ibdev->ops.driver_id;

	mutex_lock(&registry_lock);
	list_add_tail(&dev->vendor_node, &served);
	if (!bind_if_loaded(dev) && id != RDMA_DRIVER_UNKNOWN && id < U8_MAX) {
		set_bit(id, wanted);
		queue_work(system_unbound_wq, &loader);
	}
	mutex_unlock(&registry_lock);
}

void ib_dim_vendor_remove(struct ib_dim_dev *dev)
{
	mutex_lock(&registry_lock);
	list_del(&dev->vendor_node);
	bind(dev, &generic);
	mutex_unlock(&registry_lock);
}

void ib_dim_vendor_init_dev(struct ib_dim_dev *dev)
{
	dev->vendor = &generic;
}

int ib_dim_vendor_init(void)
{
	return register_module_notifier(&module_watcher);
}

/* So that "modprobe ib_dim" returns with the present devices' back ends bound. */
void ib_dim_vendor_await_loading(void)
{
	flush_work(&loader);
}

void ib_dim_vendor_exit(void)
{
	cancel_work_sync(&loader);
	unregister_module_notifier(&module_watcher);
}
