// SPDX-License-Identifier: GPL-2.0
/* A QP's row. Documentation/stats.md explains each field. */
#include <net/ipv6.h>

#include "cq.h"
#include "fields.h"
#include "health/recorder.h"
#include "health/watchdog.h"
#include "qp.h"
#include "vendor.h"

/* As iproute2's rdma spells them. */
static const char *const type_names[] = {
	[IB_QPT_SMI] = "SMI",
	[IB_QPT_GSI] = "GSI",
	[IB_QPT_RC] = "RC",
	[IB_QPT_UC] = "UC",
	[IB_QPT_UD] = "UD",
	[IB_QPT_RAW_IPV6] = "RAW_IPV6",
	[IB_QPT_RAW_ETHERTYPE] = "RAW_ETHERTYPE",
	[IB_QPT_RAW_PACKET] = "RAW_PACKET",
	[IB_QPT_XRC_INI] = "XRC_INI",
	[IB_QPT_XRC_TGT] = "XRC_TGT",
};

static const char *const state_names[] = {
	[IB_QPS_RESET] = "RESET",
	[IB_QPS_INIT] = "INIT",
	[IB_QPS_RTR] = "RTR",
	[IB_QPS_RTS] = "RTS",
	[IB_QPS_SQD] = "SQD",
	[IB_QPS_SQE] = "SQE",
	[IB_QPS_ERR] = "ERR",
};

static const char *const opcode_names[] = {
	[IB_WR_RDMA_WRITE] = "RDMA_WRITE",
	[IB_WR_RDMA_WRITE_WITH_IMM] = "RDMA_WRITE_WITH_IMM",
	[IB_WR_SEND] = "SEND",
	[IB_WR_SEND_WITH_IMM] = "SEND_WITH_IMM",
	[IB_WR_RDMA_READ] = "RDMA_READ",
	[IB_WR_ATOMIC_CMP_AND_SWP] = "ATOMIC_CMP_AND_SWP",
	[IB_WR_ATOMIC_FETCH_AND_ADD] = "ATOMIC_FETCH_AND_ADD",
	[IB_WR_BIND_MW] = "BIND_MW",
	[IB_WR_LSO] = "LSO",
	[IB_WR_SEND_WITH_INV] = "SEND_WITH_INV",
	[IB_WR_RDMA_READ_WITH_INV] = "RDMA_READ_WITH_INV",
	[IB_WR_LOCAL_INV] = "LOCAL_INV",
	[IB_WR_MASKED_ATOMIC_CMP_AND_SWP] = "MASKED_ATOMIC_CMP_AND_SWP",
	[IB_WR_MASKED_ATOMIC_FETCH_AND_ADD] = "MASKED_ATOMIC_FETCH_AND_ADD",
	[IB_WR_REG_MR] = "REG_MR",
	[IB_WR_REG_MR_INTEGRITY] = "REG_MR_INTEGRITY",
};

struct ring_keys {
	const char *size, *posted, *completed, *outstanding;
};

static const struct ring_keys send_keys = {
	"sq-size", "sq-posted", "sq-completed", "sq-outstanding"
};

static const struct ring_keys recv_keys = {
	"rq-size", "rq-posted", "rq-completed", "rq-outstanding"
};

static const struct ring_keys shared_keys = {
	"srq-size", "srq-posted", "srq-completed", "srq-outstanding"
};

struct cq_keys {
	const char *cqn, *vector, *state;
};

static const struct cq_keys send_cq_keys = {
	"send-cqn", "send-cq-vector", "send-cq-state"
};

static const struct cq_keys recv_cq_keys = {
	"recv-cqn", "recv-cq-vector", "recv-cq-state"
};

static void number_if_known(struct ib_dim_row *row, const char *key, s64 number)
{
	if (number == IB_DIM_UNKNOWN)
		ib_dim_row_unknown(row, key);
	else
		ib_dim_row_number(row, key, number);
}

static void describe_peer(struct ib_qp *ibqp, const struct ib_dim_qp *qp,
			  const struct ib_qp_attr *attr, struct ib_dim_row *row)
{
	const struct rdma_ah_attr *ah = attr ? &attr->ah_attr : NULL;
	const struct in6_addr *gid = ah ? (const void *)&ah->grh.dgid : NULL;

	if (qp && qp->peer.sin6_family)
		ib_dim_row_printf(row, "peer", qp->peer.sin6_port ? "%pISpc" : "%pISc", &qp->peer);
	else if (ah && ipv6_addr_v4mapped(gid))
		ib_dim_row_printf(row, "peer", "%pI4", &gid->s6_addr32[3]);
	else if (ah && !ipv6_addr_any(gid))
		ib_dim_row_printf(row, "peer", "%pI6c", gid);
	else if (ah && rdma_ah_get_dlid(ah))
		ib_dim_row_printf(row, "peer", "lid:%u", rdma_ah_get_dlid(ah));
	else
		ib_dim_row_unknown(row, "peer");
}

/* @attr is NULL if the adapter could not be asked. */
static void describe_identity(struct ib_qp *ibqp, const struct ib_dim_qp *qp,
			      const struct ib_qp_attr *attr,
			      struct ib_dim_row *row)
{
	ib_dim_row_text(row, "dev", ibqp->device->name);
	ib_dim_row_number(row, "lqpn", ibqp->qp_num);
	number_if_known(row, "rqpn", attr && attr->dest_qp_num ?
				     (s64)attr->dest_qp_num : IB_DIM_UNKNOWN);
	if (ibqp->qp_type >= IB_QPT_DRIVER)
		ib_dim_row_text(row, "type", "DRIVER");
	else
		ib_dim_row_name(row, "type", type_names, ARRAY_SIZE(type_names),
				ibqp->qp_type);
	ib_dim_row_name(row, "state", state_names, ARRAY_SIZE(state_names),
			attr ? (int)attr->qp_state : IB_DIM_UNKNOWN);
	number_if_known(row, "port", ibqp->port ? (s64)ibqp->port : IB_DIM_UNKNOWN);
	describe_peer(ibqp, qp, attr, row);
	if (rdma_is_kernel_res(&ibqp->res))
		ib_dim_row_text(row, "comm", ib_dim_qp_owner(ibqp));
	else
		ib_dim_describe_process(&ibqp->res, row);
}

static void describe_cq_of_qp(struct ib_cq *ibcq, const struct cq_keys *keys,
			      struct ib_dim_row *row)
{
	if (!ibcq)
		return;
	ib_dim_row_number(row, keys->cqn, ibcq->res.id);
	number_if_known(row, keys->vector,
			ibcq->wc ? (s64)ibcq->comp_vector : IB_DIM_UNKNOWN);
	ib_dim_row_text(row, keys->state, ib_dim_cq_state_name(ibcq));
}

static void describe_ring(const struct ib_dim_ring_state *ring,
			  const struct ring_keys *keys, struct ib_dim_row *row)
{
	number_if_known(row, keys->size, ring->size);
	number_if_known(row, keys->posted, ring->posted);
	number_if_known(row, keys->completed, ring->completed);
	number_if_known(row, keys->outstanding, ring->outstanding);
}

static void describe_rings(struct ib_qp *ibqp,
			   const struct ib_dim_rings_state *rings,
			   struct ib_dim_row *row)
{
	describe_ring(&rings->send, &send_keys, row);
	number_if_known(row, "sq-unsignalled", rings->unsignalled);
	if (ibqp->srq) {
		const struct ib_dim_srq *srq = ib_dim_srq_find(ibqp->srq);
		struct ib_dim_ring_state shared;

		ib_dim_recv_ring_read(srq ? &srq->ring : NULL, &shared);
		number_if_known(row, "srqn", ib_dim_qp_is_whole(ibqp) ?
					     (s64)ibqp->srq->res.id : IB_DIM_UNKNOWN);
		describe_ring(&shared, &shared_keys, row);
	} else {
		describe_ring(&rings->recv, &recv_keys, row);
	}

	if (rings->send.outstanding) {
		ib_dim_row_name(row, "oldest-send", opcode_names,
				ARRAY_SIZE(opcode_names), rings->oldest_send_opcode);
		number_if_known(row, "oldest-send-msecs", rings->oldest_send_msecs);
	}
	number_if_known(row, "last-completion-msecs",
			rings->last_completion_msecs);
}

static void describe_trouble(struct ib_dim_qp *qp, struct ib_dim_row *row)
{
	const struct ib_dim_failure *failure = ib_dim_first_failure(qp);
	const char *stall = ib_dim_stall_reason(qp);
	char status[48];

	if (failure) {
		strscpy(status, ib_wc_status_msg(failure->status),
			sizeof(status));
		strreplace(status, ' ', '-');
		ib_dim_row_text(row, "first-error", status);
		ib_dim_row_number(row, "vendor-err", failure->vendor_err);
	}
	if (stall)
		ib_dim_row_text(row, "stalled", stall);
}

/*
 * Append to @row. The caller keeps @ibqp alive. @rings is an earlier reading
 * to show, or NULL for the present one. This drops dev->lock for a while.
 */
void ib_dim_describe_qp(struct ib_dim_dev *dev, struct ib_qp *ibqp,
			const struct ib_dim_rings_state *rings,
			struct ib_dim_row *row)
{
	struct ib_dim_qp *qp = ib_dim_qp_find(ibqp);
	struct ib_dim_rings_state present;
	struct ib_qp_attr attr;
	bool queried;

	lockdep_assert_held(&dev->lock);

	queried = !ib_dim_qp_query(dev, ibqp, &attr);
	describe_identity(ibqp, qp, queried ? &attr : NULL, row);
	if (ib_dim_qp_is_whole(ibqp)) {
		describe_cq_of_qp(ibqp->send_cq, &send_cq_keys, row);
		describe_cq_of_qp(ibqp->recv_cq, &recv_cq_keys, row);
	} else {
		ib_dim_row_unknown(row, send_cq_keys.cqn);
		ib_dim_row_unknown(row, recv_cq_keys.cqn);
	}

	if (!rings) {
		ib_dim_rings_read(qp ? &qp->rings : NULL, &present);
		rings = &present;
	}
	describe_rings(ibqp, rings, row);
	ib_dim_vendor_describe_qp(dev, ibqp, queried ? &attr : NULL, row);
	if (qp)
		describe_trouble(qp, row);
}
