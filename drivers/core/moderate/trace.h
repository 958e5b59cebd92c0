/* SPDX-License-Identifier: GPL-2.0 */
/* "cqn" is the cq.id of the kernel's rdma_core events. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ib_dim

#if !defined(IB_DIM_MODERATE_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define IB_DIM_MODERATE_TRACE_H

#include <linux/tracepoint.h>

#include "state.h"

TRACE_DEFINE_ENUM(IB_DIM_RELEASE_TIMER);
TRACE_DEFINE_ENUM(IB_DIM_RELEASE_POST);
TRACE_DEFINE_ENUM(IB_DIM_RELEASE_EARLY);

TRACE_EVENT(ib_dim_measure,
	    TP_PROTO(const struct ib_dim_moderated_cq *mcq, const struct ib_dim_sample *sample),
	    TP_ARGS(mcq, sample),
	    TP_STRUCT__entry(__field(u32, dev_index)
			     __field(u32, cqn)
			     __field(u64, completions)
			     __field(u64, events)
			     __field(u32, sends)
			     __field(u32, recvs)
			     __field(u32, held_ns)
			     __field(u32, round_trip_ns)
			     __field(bool, asks)
			     __field(bool, has_waiter)
			     __field(bool, urgent)),
	    TP_fast_assign(__entry->dev_index = mcq->cq.dev->ibdev->index;
			   __entry->cqn = mcq->cq.ibcq->res.id;
			   __entry->completions = sample->completions;
			   __entry->events = mcq->interrupt.events;
			   __entry->sends = sample->sends;
			   __entry->recvs = sample->recvs;
			   __entry->held_ns = sample->held_ns;
			   __entry->round_trip_ns = sample->round_trip_ns;
			   __entry->asks = sample->asks;
			   __entry->has_waiter = sample->has_waiter;
			   __entry->urgent = sample->urgent;),
	    TP_printk("dev=%u cqn=%u completions=%llu events=%llu sends=%u recvs=%u held_ns=%u round_trip_ns=%u asks=%d waiter=%d urgent=%d",
		      __entry->dev_index, __entry->cqn, __entry->completions,
		      __entry->events, __entry->sends, __entry->recvs,
		      __entry->held_ns, __entry->round_trip_ns, __entry->asks,
		      __entry->has_waiter, __entry->urgent));

TRACE_EVENT(ib_dim_decide,
	    TP_PROTO(const struct ib_dim_moderated_cq *mcq),
	    TP_ARGS(mcq),
	    TP_STRUCT__entry(__field(u32, dev_index)
			     __field(u32, cqn)
			     __field(u32, hold_ns)
			     __field(u32, count)
			     __field(bool, hold_now)
			     __field(bool, marks_few)
			     __field(bool, may_listen)),
	    TP_fast_assign(__entry->dev_index = mcq->cq.dev->ibdev->index;
			   __entry->cqn = mcq->cq.ibcq->res.id;
			   __entry->hold_ns = mcq->decision.hold_ns;
			   __entry->count = mcq->decision.count;
			   __entry->hold_now = mcq->decision.hold_now;
			   __entry->marks_few = mcq->decision.marks_few;
			   __entry->may_listen = mcq->decision.may_listen;),
	    TP_printk("dev=%u cqn=%u hold_ns=%u count=%u hold_now=%d marks_few=%d may_listen=%d",
		      __entry->dev_index, __entry->cqn, __entry->hold_ns,
		      __entry->count, __entry->hold_now, __entry->marks_few,
		      __entry->may_listen));

TRACE_EVENT(ib_dim_hold,
	    TP_PROTO(const struct ib_dim_moderated_cq *mcq, u64 held_ns, enum ib_dim_release why),
	    TP_ARGS(mcq, held_ns, why),
	    TP_STRUCT__entry(__field(u32, dev_index)
			     __field(u32, cqn)
			     __field(u64, held_ns)
			     __field(u32, why)),
	    TP_fast_assign(__entry->dev_index = mcq->cq.dev->ibdev->index;
			   __entry->cqn = mcq->cq.ibcq->res.id;
			   __entry->held_ns = held_ns;
			   __entry->why = why;),
	    TP_printk("dev=%u cqn=%u held_ns=%llu ended_by=%s",
		      __entry->dev_index, __entry->cqn, __entry->held_ns,
		      __print_symbolic(__entry->why,
				       { IB_DIM_RELEASE_TIMER, "timer" },
				       { IB_DIM_RELEASE_POST, "post" },
				       { IB_DIM_RELEASE_EARLY, "early" })));

#endif /* IB_DIM_MODERATE_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH moderate
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
