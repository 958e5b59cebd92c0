// SPDX-License-Identifier: GPL-2.0
/* Walking a device's objects, and the fields that their rows have in common. */
#include <linux/sched.h>

#include "restrack.h"
#include "snapshot.h"

static bool next_row(struct ib_dim_dev *dev, enum rdma_restrack_type type,
		     unsigned long *id, struct ib_dim_row *row)
{
	struct rdma_restrack_entry *res;

	res = ib_dim_restrack_next(dev->ibdev, type, id);
	if (!res)
		return false;

	ib_dim_row_clear(row);
	mutex_lock(&dev->lock);
	if (type == RDMA_RESTRACK_CQ)
		ib_dim_describe_cq(dev, container_of(res, struct ib_cq, res), row);
	else
		ib_dim_describe_qp(dev, container_of(res, struct ib_qp, res),
				   NULL, row);
	mutex_unlock(&dev->lock);
	rdma_restrack_put(res);
	cond_resched();
	return true;
}

bool ib_dim_snapshot_next_cq(struct ib_dim_dev *dev, unsigned long *id,
			     struct ib_dim_row *row)
{
	return next_row(dev, RDMA_RESTRACK_CQ, id, row);
}

bool ib_dim_snapshot_next_qp(struct ib_dim_dev *dev, unsigned long *id,
			     struct ib_dim_row *row)
{
	return next_row(dev, RDMA_RESTRACK_QP, id, row);
}

/* The first @nr_settings of enum ib_dim_setting_id. */
void ib_dim_describe_settings(const struct ib_dim_settings *settings,
			      int nr_settings, struct ib_dim_row *row)
{
	int id;

	for (id = 0; id < nr_settings; id++) {
		const struct ib_dim_setting *setting = &ib_dim_setting_table[id];
		u32 value = ib_dim_setting_get(settings, setting);

		if (setting->words)
			ib_dim_row_text(row, setting->key, setting->words[value]);
		else
			ib_dim_row_number(row, setting->key, value);
	}
}

/* The pid is as the reader's namespace knows it. */
void ib_dim_describe_process(struct rdma_restrack_entry *res,
			     struct ib_dim_row *row)
{
	pid_t pid = task_tgid_vnr(res->task);
	char comm[TASK_COMM_LEN];

	if (!pid) {
		ib_dim_row_unknown(row, "comm");
		ib_dim_row_unknown(row, "pid");
		return;
	}
	ib_dim_row_text(row, "comm", get_task_comm(comm, res->task));
	ib_dim_row_number(row, "pid", pid);
}
