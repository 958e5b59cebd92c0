// SPDX-License-Identifier: GPL-2.0
/* A CQ's record: what kind of CQ it is, and who uses it. */
#include <linux/module.h>
#include <linux/slab.h>

#include "cq.h"
#include "grace.h"

/* Whether a CQ is the adapter driver's own. */
bool ib_dim_cq_is_drivers(const struct ib_cq *ibcq)
{
	const struct module *driver = ibcq->device->ops.owner;

	return driver && ibcq->res.kern_name && !strcmp(ibcq->res.kern_name, driver->name);
}

/* Return: one word, or NULL if the CQ is ours to moderate. */
const char *ib_dim_cq_why_left_alone(struct ib_cq *ibcq)
{
	if (!rdma_is_kernel_res(&ibcq->res))
		return "user";
	/* poll_ctx means nothing unless ib_alloc_cq() set this. */
	if (!ibcq->wc)
		return "own-poller";
	if (ibcq->poll_ctx == IB_POLL_DIRECT)
		return "direct";
	if (!ibcq->shared && !strcmp(ibcq->res.kern_name, "ib_core"))
		return "mad";
	if (ib_dim_cq_is_drivers(ibcq))
		return "driver";
	return NULL;
}

/* Whether ib_core's poller is running or about to. For a managed CQ. */
bool ib_dim_cq_poller_busy(struct ib_cq *ibcq)
{
	if (ibcq->poll_ctx == IB_POLL_SOFTIRQ)
		return test_bit(IRQ_POLL_F_SCHED, &ibcq->iop.state);
	return work_busy(&ibcq->work);
}

/*
 * For a CQ that is being destroyed. ib_free_cq() has done this already, but ksmbd
 * may call ib_destroy_cq(), and a hold that ended with the last QP left a poll due.
 */
void ib_dim_cq_cancel_poller(struct ib_cq *ibcq)
{
	if (ibcq->wc && (ibcq->poll_ctx == IB_POLL_WORKQUEUE ||
			 ibcq->poll_ctx == IB_POLL_UNBOUND_WORKQUEUE))
		cancel_work_sync(&ibcq->work);
}

/*
 * @cq begins a zeroed allocation, which is freed with it. Whoever finds it in
 * the index sees all that was written before, by any layer.
 */
void ib_dim_cq_add(struct ib_dim_cq *cq, struct ib_dim_dev *dev, struct ib_cq *ibcq)
{
	lockdep_assert_held(&dev->lock);

	cq->dev = dev;
	cq->ibcq = ibcq;
	cq->schedule_poller = ibcq->comp_handler;
	list_add_tail(&cq->dev_node, &dev->cqs);
	ib_dim_index_add(&ib_dim_object_index, &cq->entry, ibcq);
}

/* A pool CQ is ib_core's in name, so list the consumers that have used it. */
static void note_owner(struct ib_dim_cq *cq, const char *owner)
{
	const char *name = cq->owners;
	size_t len = strlen(owner);

	for (; *name; name += *name == ',') {
		if (!strncmp(name, owner, len) && (!name[len] || name[len] == ','))
			return;
		name = strchrnul(name, ',');
	}
	if (name - cq->owners + len + 1 < sizeof(cq->owners))
		sprintf(cq->owners + (name - cq->owners), "%s%s",
			name == cq->owners ? "" : ",", owner);
}

void ib_dim_cq_add_user(struct ib_dim_cq *cq, const char *owner)
{
	lockdep_assert_held(&cq->dev->lock);

	note_owner(cq, owner);
	cq->nr_qp_ends++;
}

void ib_dim_cq_remove_user(struct ib_dim_cq *cq)
{
	lockdep_assert_held(&cq->dev->lock);

	if (!--cq->nr_qp_ends)
		cq->owners[0] = '\0';
}

void ib_dim_cq_remove(struct ib_dim_cq *cq)
{
	lockdep_assert_held(&cq->dev->lock);

	ib_dim_index_del(&cq->entry);
	list_del(&cq->dev_node);
	ib_dim_free_later(&cq->entry, NULL);
}

/* The two steps of giving a device back; ib_dim_unhook() explains them. */
void ib_dim_cq_disown_all(struct ib_dim_dev *dev)
{
	struct ib_dim_cq *cq;

	list_for_each_entry(cq, &dev->cqs, dev_node)
		ib_dim_index_del(&cq->entry);
}

void ib_dim_cq_free_all(struct ib_dim_dev *dev)
{
	struct ib_dim_cq *cq, *next;

	list_for_each_entry_safe(cq, next, &dev->cqs, dev_node)
		kfree(cq);
}
