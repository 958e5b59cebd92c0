/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between supported kernels. Kbuild.probes sets HAVE_*. */
#ifndef IB_DIM_COMPAT_H
#define IB_DIM_COMPAT_H

#include <linux/hrtimer.h>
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

/* The type of the last argument of ib_device_ops.create_cq. */
#ifdef HAVE_CREATE_CQ_BUNDLE
#define compat_create_cq_arg uverbs_attr_bundle
#else
#define compat_create_cq_arg ib_udata
#endif

/* Have ib_free_cq() destroy a CQ in two steps, on kernels that can. */
static inline void compat_split_destroy_cq(struct ib_device *device,
					   int (*pre)(struct ib_cq *cq),
					   void (*post)(struct ib_cq *cq))
{
#ifdef HAVE_PRE_DESTROY_CQ
	device->ops.pre_destroy_cq = pre;
	device->ops.post_destroy_cq = post;
#endif
}

#endif /* IB_DIM_COMPAT_H */
