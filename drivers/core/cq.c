// SPDX-License-Identifier: GPL-2.0
/* A CQ's record: its lifetime and its settings. */
#include <linux/module.h>
#include <linux/slab.h>

#include "attach.h"
#include "cq.h"
#include "grace.h"
#include "neighbours.h"
#include "watchdog.h"

/* The promised bound, checked by "make lint": debug options inflate the locks. */
#ifdef KBUILD_EXTRA_WARN1
static_assert(sizeof(struct ib_dim_cq) <= SZ_1K);
#endif

/* Return: one word, or NULL if the CQ is ours to moderate. */
const char *ib_dim_cq_why_left_alone(struct ib_cq *ibcq)
{
	const struct module *driver = ibcq->device->ops.owner;
	const char *owner = ibcq->res.kern_name;

	if (!rdma_is_kernel_res(&ibcq->res))
		return "user";
	/* poll_ctx means nothing unless ib_alloc_cq() set this. */
	if (!ibcq->wc)
		return "own-poller";
	if (ibcq->poll_ctx == IB_POLL_DIRECT)
		return "direct";
	if (!ibcq->shared && !strcmp(owner, "ib_core"))
		return "mad";
	if (driver && !strcmp(owner, driver->name))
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

/* @cq is NULL for a CQ that has no record yet. */
void ib_dim_cq_effective_settings(struct ib_dim_dev *dev,
				  const struct ib_dim_cq *cq,
				  struct ib_dim_settings *settings)
{
	lockdep_assert_held(&dev->lock);

	*settings = dev->settings;
	if (cq)
		ib_dim_settings_merge(settings, &cq->own);
	if (!dev->switched_on || dev->vendor_forbids)
		settings->policy = IB_DIM_POLICY_OFF;
}

/* Find or make the record of a CQ that the caller keeps alive. */
struct ib_dim_cq *ib_dim_cq_record(struct ib_dim_dev *dev, struct ib_cq *ibcq)
{
	struct ib_dim_cq *cq = ib_dim_cq_find(ibcq);

	lockdep_assert_held(&dev->lock);

	if (cq)
		return cq;
	cq = kzalloc(sizeof(*cq), GFP_KERNEL);
	if (!cq)
		return NULL;

	cq->dev = dev;
	cq->ibcq = ibcq;
	cq->kernel_dim = ibcq->dim;
	cq->left_alone = ib_dim_cq_why_left_alone(ibcq);
	/* Where a worker polls, the one that posts is as a rule the poller, answering. */
	cq->submitters.workers_are_proxies = ibcq->poll_ctx == IB_POLL_SOFTIRQ;
	ib_dim_cq_report_at(cq, U64_MAX, U64_MAX);
	spin_lock_init(&cq->lock);
	ib_dim_hold_init(cq);
	ib_dim_hardware_init(cq);
	list_add_tail(&cq->dev_node, &dev->cqs);
	ib_dim_index_add(&ib_dim_object_index, &cq->entry, ibcq);
	return cq;
}

/* Stop deciding, and end in a poll whatever hold is in progress. */
static void cq_pause(struct ib_dim_cq *cq)
{
	spin_lock_irq(&cq->lock);
	cq->settings.policy = IB_DIM_POLICY_INHERIT;
	cq->decision = (struct ib_dim_decision) {};
	WRITE_ONCE(cq->hold.in_use, false);
	ib_dim_cq_report_at(cq, U64_MAX, U64_MAX);
	spin_unlock_irq(&cq->lock);

	ib_dim_hold_end_early(cq);
	ib_dim_policy_stop(&cq->policy);
}

/* Start the CQ's policy afresh if its settings have changed. */
void ib_dim_cq_reconfigure(struct ib_dim_cq *cq)
{
	struct ib_dim_settings settings;

	ib_dim_cq_effective_settings(cq->dev, cq, &settings);
	if (!cq->attached || !memcmp(&settings, &cq->settings, sizeof(settings)))
		return;

	cq_pause(cq);
	ib_dim_hardware_configure(cq, &settings);

	spin_lock_irq(&cq->lock);
	cq->settings = settings;
	ib_dim_policy_start(&cq->policy, &settings, &cq->decision);
	ib_dim_hardware_request(cq);
	ib_dim_cq_report_at(cq, 0, 0);
	spin_unlock_irq(&cq->lock);
}

static void cq_set_attached(struct ib_dim_cq *cq, bool attached)
{
	spin_lock_irq(&cq->lock);
	cq->attached = attached;
	spin_unlock_irq(&cq->lock);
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

void ib_dim_cq_add_qp(struct ib_dim_cq *cq, const char *owner)
{
	lockdep_assert_held(&cq->dev->lock);

	note_owner(cq, owner);
	if (cq->nr_qp_ends++ || cq->left_alone)
		return;

	cq->silent_since = jiffies;
	ib_dim_wrap_handler(cq);
	cq_set_attached(cq, true);
	ib_dim_cq_reconfigure(cq);
}

void ib_dim_cq_remove_qp(struct ib_dim_cq *cq)
{
	lockdep_assert_held(&cq->dev->lock);

	if (--cq->nr_qp_ends) {
		ib_dim_hold_end_early(cq);
		return;
	}
	cq->owners[0] = '\0';
	if (!cq->attached)
		return;

	ib_dim_watchdog_finish_probe(cq);
	cq_set_attached(cq, false);
	cq_pause(cq);
	ib_dim_hold_finish(cq);
	ib_dim_neighbours_leave(cq);
	ib_dim_hardware_give_back(cq);
	ib_dim_unwrap_handler(cq);
}

static void assert_detached(struct ib_dim_cq *cq)
{
	WARN_ON_ONCE(cq->attached || hrtimer_active(&cq->hold.timer));
}

void ib_dim_cq_destroying(struct ib_dim_dev *dev, struct ib_cq *ibcq)
{
	struct ib_dim_cq *cq;

	mutex_lock(&dev->lock);
	cq = ib_dim_cq_find(ibcq);
	/* ib_core refuses to destroy a CQ that a QP still uses. */
	if (cq && !WARN_ON_ONCE(cq->nr_qp_ends)) {
		assert_detached(cq);
		ib_dim_stats_reset_cq(cq);
		ib_dim_index_del(&cq->entry);
		list_del(&cq->dev_node);
		ib_dim_free_later(&cq->entry, NULL);
	}
	mutex_unlock(&dev->lock);
}

/* The two steps of giving a device back; dev_remove() explains them. */
void ib_dim_cq_disown_all(struct ib_dim_dev *dev)
{
	struct ib_dim_cq *cq;

	list_for_each_entry(cq, &dev->cqs, dev_node) {
		assert_detached(cq);
		ib_dim_index_del(&cq->entry);
	}
}

void ib_dim_cq_free_all(struct ib_dim_dev *dev)
{
	struct ib_dim_cq *cq, *next;

	list_for_each_entry_safe(cq, next, &dev->cqs, dev_node)
		kfree(cq);
}
