// SPDX-License-Identifier: GPL-2.0
/* A device's arrival and departure. */
#include <linux/debugfs.h>
#include <linux/slab.h>

#include "absent.h"
#include "client.h"
#include "control.h"
#include "health/recorder.h"
#include "health/watchdog.h"
#include "hook/ops.h"
#include "moderate/moderate.h"
#include "params.h"
#include "vendor.h"
#include "view/debugfs.h"

/* The whole of a device's record. */
struct client_dev {
	struct ib_dim_hooked_dev hdev;
	struct dentry *debugfs;
	struct ib_dim_binding binding;
};

static_assert(!offsetof(struct client_dev, hdev.wdev.mdev.dev.entry));

static struct ib_dim_dev *to_dev(struct client_dev *cdev)
{
	return &cdev->hdev.wdev.mdev.dev;
}

static struct client_dev *dev_alloc(struct ib_device *ibdev)
{
	struct client_dev *cdev = kzalloc(sizeof(*cdev), GFP_KERNEL);

	if (!cdev)
		return NULL;
	if (ib_dim_hook_init(&cdev->hdev) || ib_dim_dev_init(to_dev(cdev), ibdev)) {
		ib_dim_hook_free(&cdev->hdev);
		kfree(cdev);
		return NULL;
	}
	ib_dim_watchdog_init_dev(&cdev->hdev.wdev);
	ib_dim_recorder_init(to_dev(cdev), ib_dim_control_report);
	return cdev;
}

static void add_files(struct client_dev *cdev)
{
	cdev->debugfs = ib_dim_debugfs_add(to_dev(cdev));
	ib_dim_vendor_add(&cdev->binding, to_dev(cdev), cdev->debugfs);
}

static void remove_files(struct client_dev *cdev)
{
	ib_dim_vendor_remove(&cdev->binding);
	debugfs_remove(cdev->debugfs);
}

static int dev_add(struct ib_device *ibdev)
{
	struct client_dev *cdev = dev_alloc(ibdev);
	struct ib_dim_choices choices;

	if (!cdev) {
		ibdev_warn(ibdev, "ib_dim: out of memory; the device stays unmoderated\n");
		return -ENOMEM;
	}
	if (!ib_dim_absent_recall(ibdev, &choices))
		choices = (struct ib_dim_choices) { ib_dim_defaults, ib_dim_switch_find(ibdev) };
	ib_dim_moderate_init_dev(&cdev->hdev.wdev.mdev, &choices.settings);
	ib_set_client_data(ibdev, &ib_dim_client, cdev);
	ib_dim_hook(to_dev(cdev), choices.position);
	ib_dim_dev_publish(to_dev(cdev));
	ib_dim_watchdog_run_soon(to_dev(cdev));
	add_files(cdev);
	return 0;
}

static void dev_remove(struct ib_device *ibdev, void *client_data)
{
	struct client_dev *cdev = client_data;
	struct ib_dim_dev *dev = to_dev(cdev);
	struct ib_dim_choices choices;

	remove_files(cdev);
	ib_dim_dev_withdraw(dev);
	choices.position = ib_dim_unhook(dev);
	ib_dim_watchdog_stop(dev);
	choices.settings = *ib_dim_dev_settings(dev);
	ib_dim_absent_remember(ibdev, &choices);

	ib_dim_recorder_free(dev);
	ib_dim_hook_free(&cdev->hdev);
	ib_dim_dev_free(dev);
}

static void dev_rename(struct ib_device *ibdev, void *client_data)
{
	remove_files(client_data);
	add_files(client_data);
}

struct ib_client ib_dim_client = {
	.name = KBUILD_MODNAME,
	.add = dev_add,
	.remove = dev_remove,
	.rename = dev_rename,
};
