/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between supported kernels. Kbuild.probes sets HAVE_*. */
#ifndef IB_DIM_COMPAT_H
#define IB_DIM_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/workqueue.h>
#include <net/genetlink.h>
#include <rdma/ib_verbs.h>

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*fn)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = fn;
}
#endif

#ifndef HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#ifndef HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

/* The type of the last argument of ib_device_ops.create_cq. */
#ifdef HAVE_CREATE_CQ_BUNDLE
#define compat_create_cq_arg uverbs_attr_bundle
#else
#define compat_create_cq_arg ib_udata
#endif

/* The last parameters of ib_device_ops.reg_user_mr. */
#ifdef HAVE_REG_USER_MR_DMAH
#define COMPAT_REG_USER_MR_TAIL struct ib_dmah *dmah, struct ib_udata *udata
#else
#define COMPAT_REG_USER_MR_TAIL struct ib_udata *udata
#endif

/* What ib_device_ops.post_destroy_cq returns: in DOCA, a status that is only warned of. */
#ifdef HAVE_POST_DESTROY_CQ_STATUS
#define compat_post_destroy_result int
#define COMPAT_POST_DESTROY_SUCCESS 0
#else
#define compat_post_destroy_result void
#define COMPAT_POST_DESTROY_SUCCESS
#endif

/* Have ib_free_cq() destroy a CQ in two steps, on kernels that can. */
static inline void compat_split_destroy_cq(struct ib_device *device,
					   int (*pre)(struct ib_cq *cq),
					   compat_post_destroy_result post(struct ib_cq *cq))
{
#ifdef HAVE_PRE_DESTROY_CQ
	device->ops.pre_destroy_cq = pre;
	device->ops.post_destroy_cq = post;
#endif
}

#ifdef HAVE_PRE_DESTROY_CQ
#define COMPAT_POST_DESTROY_CQ(fn) .post_destroy_cq = (fn),
#else
#define COMPAT_POST_DESTROY_CQ(...)
#endif

static inline void compat_post_destroy_cq(const struct ib_device_ops *ops,
					  struct ib_cq *cq)
{
#ifdef HAVE_PRE_DESTROY_CQ
	ops->post_destroy_cq(cq);
#endif
}

/* Whether a QP leaves restrack before its driver destroys it, or only after. */
#ifdef HAVE_RESTRACK_BEGIN_DEL
#define COMPAT_RESTRACK_GUARDS_DESTROY true
#else
#define COMPAT_RESTRACK_GUARDS_DESTROY false
#endif

static inline struct nlattr **compat_dump_attrs(struct netlink_callback *cb)
{
#ifdef HAVE_GENL_INFO_DUMP
	return genl_info_dump(cb)->attrs;
#else
	return genl_dumpit_info(cb)->attrs;
#endif
}

#ifndef HAVE_GENL_MCAST_CAP
#define GENL_MCAST_CAP_NET_ADMIN GENL_UNS_ADMIN_PERM
#endif

#endif /* IB_DIM_COMPAT_H */
