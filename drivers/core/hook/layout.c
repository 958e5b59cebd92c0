// SPDX-License-Identifier: GPL-2.0
/*
 * Whether the running ib_core lays its structures out as our headers do. A vendor's
 * stack replaces ib_core and keeps its symbols' names, and the module loader notices
 * only under CONFIG_MODVERSIONS. We would then write at the wrong offsets.
 *
 * So have ib_core make a specimen of each structure, for a device that is never
 * registered, and look for what it is known to put there. Specimens have room for a
 * far larger layout, and each step relies only on what the steps before have shown.
 */
#include <linux/sizes.h>
#include <rdma/ib_verbs.h>
#include <compat.h>

#include "layout.h"
#include "object/restrack.h"

#define SLACK_BYTES SZ_2K
#define SPECIMEN_BYTES(type) (sizeof(struct type) + SLACK_BYTES)

/* Any number that ib_core would not come up with by itself. */
#define MARK 0x1d1

struct device_specimen {
	struct ib_device ibdev;
	u8 slack[SLACK_BYTES];
};

static int mismatch(const char *structure)
{
	pr_err("the running ib_core's struct %s is not the one that this module was built for; rebuild it against that ib_core's headers\n",
	       structure);
	return -ENOEXEC;
}

static int stub_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static int stub_create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
			  struct compat_create_cq_arg *unused)
{
	return 0;
}

static int stub_modify_cq(struct ib_cq *cq, u16 count, u16 usecs)
{
	return MARK;
}

static int stub_destroy_cq(struct ib_cq *cq, struct ib_udata *udata)
{
	return 0;
}

static int stub_create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	return 0;
}

static int stub_destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	return 0;
}

static const struct ib_device_ops stubs = {
	.alloc_pd = stub_pd,
	.dealloc_pd = stub_pd,
	.create_cq = stub_create_cq,
	.modify_cq = stub_modify_cq,
	.destroy_cq = stub_destroy_cq,
	.create_qp = stub_create_qp,
	.destroy_qp = stub_destroy_qp,
	.size_ib_pd = SPECIMEN_BYTES(ib_pd),
	.size_ib_cq = SPECIMEN_BYTES(ib_cq),
	.size_ib_qp = SPECIMEN_BYTES(ib_qp),
};

/* The first list follows the ops, and the last the attributes. */
static bool device_matches(struct ib_device *ibdev)
{
	return list_empty(&ibdev->event_handler_list) && ibdev->coredev.owner == ibdev &&
	       list_empty(&ibdev->cq_pools[0]) && ibdev->res;
}

/* This verb does without its op, and reads only the start of a CQ and a zero. */
static int check_ops(struct ib_device *ibdev)
{
	struct ib_cq *cq = kzalloc(SPECIMEN_BYTES(ib_cq), GFP_KERNEL);
	int result;

	if (!cq)
		return -ENOMEM;
	cq->device = ibdev;
	result = rdma_set_cq_moderation(cq, 0, 0);
	kfree(cq);
	return result == MARK ? 0 : mismatch("ib_device_ops");
}

static bool is_in_restrack(struct ib_device *ibdev, enum rdma_restrack_type type,
			   const struct rdma_restrack_entry *expected)
{
	struct rdma_restrack_entry *res;
	unsigned long id = 0;

	res = ib_dim_restrack_next(ibdev, type, &id);
	if (res)
		rdma_restrack_put(res);
	return res == expected;
}

static int check_qp(struct ib_pd *pd, struct ib_cq *cq)
{
	struct ib_qp_init_attr attr = { .send_cq = cq, .recv_cq = cq, .qp_type = IB_QPT_UD };
	struct ib_qp *qp = ib_create_qp(pd, &attr);
	bool matches;

	if (IS_ERR(qp))
		return PTR_ERR(qp);
	matches = qp->pd == pd && qp->send_cq == cq && qp->recv_cq == cq &&
		  qp->qp_type == IB_QPT_UD &&
		  is_in_restrack(pd->device, RDMA_RESTRACK_QP, &qp->res);
	ib_destroy_qp(qp);
	return matches ? 0 : mismatch("ib_qp");
}

static int check_pd_and_qp(struct ib_cq *cq)
{
	struct ib_pd *pd = ib_alloc_pd(cq->device, 0);
	int err;

	if (IS_ERR(pd))
		return PTR_ERR(pd);
	if (pd->device == cq->device && is_in_restrack(cq->device, RDMA_RESTRACK_PD, &pd->res))
		err = check_qp(pd, cq);
	else
		err = mismatch("ib_pd");
	ib_dealloc_pd(pd);
	return err;
}

static int check_objects(struct ib_device *ibdev)
{
	static const char owner[] = KBUILD_MODNAME;
	struct ib_cq *cq = __ib_alloc_cq(ibdev, NULL, 1, MARK, IB_POLL_DIRECT, owner);
	int err;

	if (IS_ERR(cq))
		return PTR_ERR(cq);
	if (cq->comp_handler && cq->poll_ctx == IB_POLL_DIRECT && cq->wc &&
	    cq->comp_vector == MARK && cq->res.kern_name == owner &&
	    is_in_restrack(ibdev, RDMA_RESTRACK_CQ, &cq->res))
		err = check_pd_and_qp(cq);
	else
		err = mismatch("ib_cq");
	ib_free_cq(cq);
	return err;
}

/* Return: -ENOEXEC, after saying why, if it does not. */
int ib_dim_check_layout(void)
{
	struct device_specimen *specimen = ib_alloc_device(device_specimen, ibdev);
	struct ib_device *ibdev;
	int err;

	if (!specimen)
		return -ENOMEM;
	ibdev = &specimen->ibdev;
	if (device_matches(ibdev)) {
		ibdev->ops = stubs;
		/* Or a PD would need an MR. */
		ibdev->attrs.kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
		err = check_ops(ibdev) ?: check_objects(ibdev);
		/* Freeing a device calls one op, if it is there. */
		memset(&ibdev->ops, 0, sizeof(ibdev->ops));
	} else {
		err = mismatch("ib_device");
	}
	ib_dealloc_device(ibdev);
	return err;
}
