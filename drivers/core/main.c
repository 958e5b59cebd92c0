// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <compat.h>
MODULE_LICENSE("GPL");
MODULE_DESCRIPTION("x");
