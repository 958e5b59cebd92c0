// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "absent.h"
#include "client.h"
#include "control.h"
#include "hook/layout.h"
#include "moderate/state.h"
#include "object/grace.h"
#include "vendor.h"
#include "view/debugfs.h"

/* Nothing may run the module's code once this returns. */
static void finish(void)
{
	ib_dim_vendor_exit();
	ib_dim_absent_forget_all();
	/* A device's record is freed only after its wrappers have all returned. */
	ib_dim_flush_frees();
	ib_dim_debugfs_exit();
	ib_dim_control_exit();
}

static int __init ib_dim_init(void)
{
	int err = ib_dim_check_layout();

	if (err)
		return err;
	if (!ib_dim_timers_are_precise())
		pr_warn("without high-resolution timers, only adapters can moderate\n");
	err = ib_dim_control_init();
	if (err)
		return err;
	ib_dim_debugfs_init();
	err = ib_dim_vendor_init() ?: ib_register_client(&ib_dim_client);
	if (err)
		finish();
	else
		ib_dim_vendor_await_loading();
	return err;
}

static void __exit ib_dim_exit(void)
{
	ib_unregister_client(&ib_dim_client);
	finish();
}

module_init(ib_dim_init);
module_exit(ib_dim_exit);

MODULE_DESCRIPTION("Adaptive completion-queue moderation for any RDMA adapter");
MODULE_LICENSE("GPL");
