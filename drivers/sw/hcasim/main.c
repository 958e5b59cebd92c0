// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "hcasim.h"

static int __init hcasim_init(void)
{
	int err = hcasim_workqueues_create();

	if (err)
		return err;
	hcasim_debugfs_init();

	config_group_init(&hcasim_subsystem.su_group);
	mutex_init(&hcasim_subsystem.su_mutex);
	err = configfs_register_subsystem(&hcasim_subsystem);
	if (err) {
		hcasim_debugfs_exit();
		hcasim_workqueues_destroy();
	}
	return err;
}

/* Each adapter's directory pins the module, so none is left by now. */
static void __exit hcasim_exit(void)
{
	configfs_unregister_subsystem(&hcasim_subsystem);
	hcasim_debugfs_exit();
	hcasim_workqueues_destroy();
}

module_init(hcasim_init);
module_exit(hcasim_exit);

MODULE_DESCRIPTION("Software RDMA adapter that interrupts as hardware does");
MODULE_LICENSE("GPL");
