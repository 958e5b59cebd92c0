// SPDX-License-Identifier: GPL-2.0
/* A load's CQs, from each of the places where a consumer can get one. */
#include <linux/module.h>
#include <rdma/ib_dim.h>

#include "compat.h"
#include "load.h"

static u32 nr_cqs(const struct load *load)
{
	return LOAD_NR_SIDES * load->set.cqs;
}

/* Room for both rings of each QP, and for the requests that drain them. */
static u32 nr_cqe(const struct load *load)
{
	u64 qps = DIV_ROUND_UP(load->set.qps, load->set.cqs);

	return load->set.cqe ?: min_t(u64, qps * 2 * (load->set.ring + 1), INT_MAX);
}

struct ib_cq *load_cq_of(struct load *load, u32 connection, enum load_side side)
{
	return load->cqs[connection % load->set.cqs * LOAD_NR_SIDES + side].ibcq;
}

static void own_poller(struct work_struct *work)
{
	struct ib_cq *ibcq = container_of(work, struct load_cq, poller)->ibcq;
	struct ib_wc wc;

	do {
		while (ib_poll_cq(ibcq, 1, &wc) > 0) {
			wc.wr_cqe->done(ibcq, &wc);
			cond_resched();
		}
	} while (ib_req_notify_cq(ibcq, IB_CQ_NEXT_COMP |
					IB_CQ_REPORT_MISSED_EVENTS) > 0);
}

static void own_handler(struct ib_cq *ibcq, void *context)
{
	struct load_cq *cq = context;
	struct load *load = cq->load;

	rcu_read_lock();
	if (!READ_ONCE(load->cqs_closing))
		queue_work(system_dfl_wq, &cq->poller);
	rcu_read_unlock();
}

static struct ib_cq *create_with_own_poller(struct load_cq *cq, int vector)
{
	struct ib_cq_init_attr attr = {
		.cqe = nr_cqe(cq->load),
		.comp_vector = vector,
	};
	struct ib_cq *ibcq;

	INIT_WORK(&cq->poller, own_poller);
	ibcq = ib_create_cq(cq->load->ibdev, own_handler, NULL, cq, &attr);
	if (!IS_ERR(ibcq))
		ib_req_notify_cq(ibcq, IB_CQ_NEXT_COMP);
	return ibcq;
}

/* By symbol_get(), so that this module loads without ib_dim. */
static struct ib_cq *alloc_from_ib_dim(struct load *load, int vector)
{
	typeof(__ib_dim_alloc_cq) *alloc = symbol_get(__ib_dim_alloc_cq);
	struct ib_dim_cq_attr attr = {
		.policy = load->set.dim_policy,
		.max_usecs = load->set.dim_max_usecs,
		.usecs = load->set.dim_usecs,
		.count = load->set.dim_count,
	};
	struct ib_cq *ibcq;

	if (!alloc) {
		pr_err("alloc=dim needs ib_dim to be loaded\n");
		return ERR_PTR(-ENOENT);
	}
	ibcq = alloc(load->ibdev, NULL, nr_cqe(load), vector, load->set.poll,
		     &attr, KBUILD_MODNAME);
	symbol_put(__ib_dim_alloc_cq);
	return ibcq;
}

static struct ib_cq *get_cq(struct load_cq *cq, int vector)
{
	struct load *load = cq->load;
	struct ib_device *ibdev = load->ibdev;
	const char *owner = KBUILD_MODNAME;

	switch (load->set.alloc) {
	case LOAD_ALLOC_POOL:
		return ib_cq_pool_get(ibdev, nr_cqe(load), vector, load->set.poll);
	case LOAD_ALLOC_DIM:
		return alloc_from_ib_dim(load, vector);
	case LOAD_ALLOC_CREATE:
		return create_with_own_poller(cq, vector);
	case LOAD_ALLOC_DRIVER:
		owner = module_name(ibdev->ops.owner);
	}
	return __ib_alloc_cq(ibdev, NULL, nr_cqe(load), vector, load->set.poll,
			     owner);
}

static void put_cq(struct load_cq *cq)
{
	switch (cq->load->set.alloc) {
	case LOAD_ALLOC_POOL:
		ib_cq_pool_put(cq->ibcq, nr_cqe(cq->load));
		break;
	case LOAD_ALLOC_CREATE:
		cancel_work_sync(&cq->poller);
		ib_destroy_cq(cq->ibcq);
		break;
	default:
		ib_free_cq(cq->ibcq);
	}
}

int load_cqs_create(struct load *load)
{
	struct ib_cq *ibcq;
	int err;
	u32 i;

	load->cqs = kvcalloc(nr_cqs(load), sizeof(*load->cqs), GFP_KERNEL);
	if (!load->cqs)
		return -ENOMEM;
	for (i = 0; i < nr_cqs(load); i++) {
		load->cqs[i].load = load;
		ibcq = get_cq(&load->cqs[i], i % load->ibdev->num_comp_vectors);
		if (IS_ERR(ibcq))
			return PTR_ERR(ibcq);
		load->cqs[i].ibcq = ibcq;
		err = load->set.cq_usecs ? rdma_set_cq_moderation(ibcq, 0, load->set.cq_usecs) : 0;
		if (err)
			return err;
		cond_resched();
	}
	return 0;
}

void load_cqs_destroy(struct load *load)
{
	u32 i;

	WRITE_ONCE(load->cqs_closing, true);
	if (load->set.alloc == LOAD_ALLOC_CREATE)
		synchronize_rcu();
	for (i = 0; load->cqs && i < nr_cqs(load) && load->cqs[i].ibcq; i++) {
		put_cq(&load->cqs[i]);
		cond_resched();
	}
	kvfree(load->cqs);
}

void load_cqs_poll_directly(struct load *load)
{
	u32 i;

	for (i = 0; i < nr_cqs(load); i++)
		ib_process_cq_direct(load->cqs[i].ibcq, nr_cqe(load));
}
