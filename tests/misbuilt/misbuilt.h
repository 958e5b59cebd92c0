/* SPDX-License-Identifier: GPL-2.0 */
/* ib_dim's check of ib_core's layout, as a module of its own. */
#ifndef IB_DIM_TESTS_MISBUILT_MISBUILT_H
#define IB_DIM_TESTS_MISBUILT_MISBUILT_H

#include <linux/module.h>

#include "../../drivers/core/hook/layout.c"
#include "../../drivers/core/object/restrack.c"

static int __init misbuilt_init(void)
{
	return ib_dim_check_layout();
}
module_init(misbuilt_init);

MODULE_DESCRIPTION("A module built for another ib_core, for testing ib_dim");
MODULE_LICENSE("GPL");

#endif /* IB_DIM_TESTS_MISBUILT_MISBUILT_H */
