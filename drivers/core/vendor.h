/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_CORE_VENDOR_H
#define IB_DIM_CORE_VENDOR_H

#include "object/device.h"

/* A device's place in the registry; under registry_lock. */
struct ib_dim_binding {
	struct ib_dim_dev *dev;
	struct dentry *dir;
	struct dentry *qp_file;
	struct list_head node;
};

int ib_dim_vendor_init(void);
void ib_dim_vendor_await_loading(void);
void ib_dim_vendor_exit(void);
void ib_dim_vendor_add(struct ib_dim_binding *binding, struct ib_dim_dev *dev,
		       struct dentry *dir);
void ib_dim_vendor_remove(struct ib_dim_binding *binding);

#endif /* IB_DIM_CORE_VENDOR_H */
