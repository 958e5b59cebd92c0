// SPDX-License-Identifier: GPL-2.0
/* The hardware's own view of each CQ and QP, for tests to compare others with. */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "hcasim.h"

static struct dentry *root;

static void show_cq(struct seq_file *file, struct hcasim_cq *cq)
{
	u32 count, usecs;

	spin_lock_irq(&cq->lock);
	hcasim_event_moderation(cq, &count, &usecs);
	seq_printf(file, "cqn %u vector %u size %u queued %u armed %d",
		   cq->ibcq.res.id, cq->vector, cq->mask + 1,
		   cq->head - cq->tail, cq->armed != HCASIM_UNARMED);
	seq_printf(file, " count %u usecs %u events %llu modify_calls %llu overflowed %d\n",
		   count, usecs, cq->nr_events, cq->nr_modify_calls,
		   cq->overflowed);
	spin_unlock_irq(&cq->lock);
}

static int cqs_show(struct seq_file *file, void *unused)
{
	struct hcasim_dev *dev = file->private;
	struct hcasim_cq *cq;

	mutex_lock(&dev->mutex);
	list_for_each_entry(cq, &dev->cqs, entry)
		show_cq(file, cq);
	mutex_unlock(&dev->mutex);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(cqs);

static void show_qp(struct seq_file *file, struct hcasim_qp *qp)
{
	static const char *const states[] = {
		"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"
	};
	const char *ring = qp->ibqp.srq ? "srq" : "rq";

	spin_lock_irq(&qp->sq.lock);
	spin_lock(&qp->rq->lock);
	seq_printf(file, "lqpn %u rqpn %u state %s send_cqn %u recv_cqn %u",
		   qp->ibqp.qp_num, qp->dest_qpn, states[qp->state],
		   qp->ibqp.send_cq->res.id, qp->ibqp.recv_cq->res.id);
	seq_printf(file, " sq_size %u sq_sges %u sq_posted %u sq_completed %u sq_reaped %u",
		   qp->sq.size, qp->sq.max_sge, qp->sq.posted, qp->sq.completed,
		   READ_ONCE(qp->send_reaped));
	seq_printf(file, " %s_size %u %s_posted %u rq_completed %u rq_reaped %u\n",
		   ring, qp->rq->size, ring, qp->rq->posted, qp->recv_completed,
		   READ_ONCE(qp->recv_reaped));
	spin_unlock(&qp->rq->lock);
	spin_unlock_irq(&qp->sq.lock);
}

static int qps_show(struct seq_file *file, void *unused)
{
	struct hcasim_dev *dev = file->private;
	struct hcasim_qp *qp;
	unsigned long qpn;

	mutex_lock(&dev->mutex);
	xa_for_each(&dev->qps, qpn, qp) {
		show_qp(file, qp);
		cond_resched();
	}
	mutex_unlock(&dev->mutex);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(qps);

void hcasim_debugfs_add(struct hcasim_dev *dev)
{
	dev->debugfs = debugfs_create_dir(hcasim_adapter_name(dev->adapter), root);
	debugfs_create_file("cqs", 0400, dev->debugfs, dev, &cqs_fops);
	debugfs_create_file("qps", 0400, dev->debugfs, dev, &qps_fops);
}

void hcasim_debugfs_init(void)
{
	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
}

void hcasim_debugfs_exit(void)
{
	debugfs_remove(root);
}
