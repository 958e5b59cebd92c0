/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Setting the solicited bit. Requests are the consumer's and constant, so the
 * driver is given copies.
 */
#ifndef IB_DIM_HOOK_MARKING_H
#define IB_DIM_HOOK_MARKING_H

#include "moderate/datapath.h"

/* A longer chain is posted in parts. */
#define PART_REQUESTS 8

struct request_copy {
	union {
		struct ib_send_wr wr;
		struct ib_rdma_wr rdma;
		struct ib_reg_wr reg;
	};
	const struct ib_send_wr *original;
};

/* Return: false for an opcode whose request may be of any size. */
static __always_inline bool copy_marked(struct request_copy *copy, const struct ib_send_wr *wr)
{
	enum ib_wr_opcode opcode = wr->opcode;

	if (likely(opcode == IB_WR_SEND || opcode == IB_WR_SEND_WITH_INV ||
		   opcode == IB_WR_SEND_WITH_IMM)) {
		copy->wr = *wr;
		copy->wr.send_flags |= IB_SEND_SOLICITED;
	} else if (opcode == IB_WR_REG_MR || opcode == IB_WR_REG_MR_INTEGRITY) {
		copy->reg = *reg_wr(wr);
	} else if (opcode == IB_WR_RDMA_WRITE || opcode == IB_WR_RDMA_READ) {
		copy->rdma = *rdma_wr(wr);
	} else if (opcode == IB_WR_RDMA_WRITE_WITH_IMM) {
		copy->rdma = *rdma_wr(wr);
		copy->wr.send_flags |= IB_SEND_SOLICITED;
	} else if (opcode == IB_WR_LOCAL_INV) {
		copy->wr = *wr;
	} else {
		return false;
	}
	copy->original = wr;
	return true;
}

/*
 * As the driver's post_send, for an RC QP. From the first request that cannot be
 * copied, the chain goes as it is.
 */
static __always_inline int post_marked(struct ib_dim_qp *qp, const struct ib_send_wr *wr,
				       const struct ib_send_wr **refused)
{
	struct request_copy copies[PART_REQUESTS], *copy;
	int err;

	do {
		for (copy = copies; ; copy++) {
			if (unlikely(!copy_marked(copy, wr))) {
				if (copy == copies)
					return qp->dev->driver.post_send(qp->ibqp, wr, refused);
				(--copy)->wr.next = NULL;
				break;
			}
			wr = wr->next;
			if (!wr)
				break;
			copy->wr.next = copy == &copies[PART_REQUESTS - 1] ? NULL : &copy[1].wr;
			if (!copy->wr.next)
				break;
		}
		err = qp->dev->driver.post_send(qp->ibqp, &copies[0].wr, refused);
	} while (unlikely(wr) && !err);

	if (unlikely(err) && *refused)
		*refused = container_of(*refused, struct request_copy, wr)->original;
	return err;
}

#endif /* IB_DIM_HOOK_MARKING_H */
