/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_DEBUGFS_H
#define IB_DIM_DEBUGFS_H

#include "object/device.h"

void ib_dim_debugfs_init(void);
void ib_dim_debugfs_exit(void);
struct dentry *ib_dim_debugfs_add(struct ib_dim_dev *dev);

#endif /* IB_DIM_DEBUGFS_H */
