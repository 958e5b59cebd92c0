// SPDX-License-Identifier: GPL-2.0
/* An iterator over a device's objects, which ib_core does not export. */
#include <linux/xarray.h>

#include "restrack.h"

/* ib_device.res points at one of these for each type of object. */
struct restrack_table {
	struct xarray entries;
	u32 next_id;
};

/*
 * Find the first object whose id is at least *id, and update *id. The private
 * table only suggests ids; the object comes from the exported look-up.
 *
 * Return: NULL, or an entry that must go to rdma_restrack_put(). Until then
 * its object cannot be freed.
 */
struct rdma_restrack_entry *ib_dim_restrack_next(struct ib_device *ibdev,
						 enum rdma_restrack_type type,
						 unsigned long *id)
{
	struct restrack_table *tables = (struct restrack_table *)ibdev->res;
	struct rdma_restrack_entry *res;

	for (; xa_find(&tables[type].entries, id, U32_MAX, XA_PRESENT); ++*id) {
		res = rdma_restrack_get_byid(ibdev, type, *id);
		if (!IS_ERR(res))
			return res;
	}
	return NULL;
}
