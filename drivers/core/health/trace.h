/* SPDX-License-Identifier: GPL-2.0 */
/* "cqn" is the mcq.id of the kernel's rdma_core events. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ib_dim

#if !defined(IB_DIM_HEALTH_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define IB_DIM_HEALTH_TRACE_H

#include <linux/tracepoint.h>

#include "object/qp.h"

TRACE_EVENT(ib_dim_stall,
	    TP_PROTO(const struct ib_dim_qp *qp, const char *reason),
	    TP_ARGS(qp, reason),
	    TP_STRUCT__entry(__field(u32, dev_index)
			     __field(u32, cqn)
			     __field(u32, lqpn)
			     __array(char, reason, 16)),
	    TP_fast_assign(__entry->dev_index = qp->dev->ibdev->index;
			   __entry->cqn = qp->send_cq->ibcq->res.id;
			   __entry->lqpn = qp->ibqp->qp_num;
			   strscpy_pad(__entry->reason, reason, sizeof(__entry->reason));),
	    TP_printk("dev=%u cqn=%u lqpn=%u reason=%s", __entry->dev_index,
		      __entry->cqn, __entry->lqpn, __entry->reason));

#endif /* IB_DIM_HEALTH_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH health
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
