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

#include "compat.h"
#include "moderate/moderate.h"
#include "vendor.h"
#include "view/vendor.h"

/* Guards the list and each device's binding. Taken before dev->lock. */
static DEFINE_MUTEX(registry_lock);
static LIST_HEAD(served);

/* The driver ids whose back ends are yet to be asked for. */
static DECLARE_BITMAP(wanted, U8_MAX);

static void bind(struct ib_dim_binding *binding, const struct ib_dim_vendor *vendor)
{
	struct ib_dim_dev *dev = binding->dev;

	lockdep_assert_held(&registry_lock);

	/* Also waits for the file's readers, which call the back end with no lock. */
	debugfs_remove(binding->qp_file);
	mutex_lock(&dev->lock);
	ib_dim_dev_set_vendor(dev, vendor);
	ib_dim_moderate_configure_dev(to_mdev(dev), NULL);
	mutex_unlock(&dev->lock);
	binding->qp_file = vendor->qp_file ? ib_dim_vendor_create_qp_file(dev, binding->dir) : NULL;
}

/* Return: false if no loaded module claims the device's driver id. */
static bool bind_if_loaded(struct ib_dim_binding *binding)
{
	struct ib_device *ibdev = binding->dev->ibdev;
	const struct ib_dim_vendor *const *found;
	char symbol[32];

	snprintf(symbol, sizeof(symbol), IB_DIM_VENDOR_SYMBOL "%u", ibdev->ops.driver_id);
	found = __symbol_get(symbol);
	if (!found)
		return false;
	if (!(*found)->match || (*found)->match(ibdev))
		bind(binding, *found);
	__symbol_put(symbol);
	return true;
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	struct ib_dim_binding *binding;

	mutex_lock(&registry_lock);
	list_for_each_entry(binding, &served, node) {
		if (binding->dev->vendor == &ib_dim_generic_vendor) {
			if (state == MODULE_STATE_LIVE)
				bind_if_loaded(binding);
		} else if (state == MODULE_STATE_GOING &&
			   within_module((unsigned long)binding->dev->vendor, module)) {
			bind(binding, &ib_dim_generic_vendor);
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

/* @dir, the device's in debugfs, must exist from now until its removal. */
void ib_dim_vendor_add(struct ib_dim_binding *binding, struct ib_dim_dev *dev,
		       struct dentry *dir)
{
	unsigned int id = dev->ibdev->ops.driver_id;

	mutex_lock(&registry_lock);
	binding->dev = dev;
	binding->dir = dir;
	list_add_tail(&binding->node, &served);
	if (!bind_if_loaded(binding) && id != RDMA_DRIVER_UNKNOWN && id < U8_MAX) {
		set_bit(id, wanted);
		queue_work(system_dfl_wq, &loader);
	}
	mutex_unlock(&registry_lock);
}

void ib_dim_vendor_remove(struct ib_dim_binding *binding)
{
	mutex_lock(&registry_lock);
	list_del(&binding->node);
	bind(binding, &ib_dim_generic_vendor);
	mutex_unlock(&registry_lock);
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
