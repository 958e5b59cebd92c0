/* SPDX-License-Identifier: GPL-2.0 */
/*
 * hcasim_rvt: the hfi1 family, as a real rdmavt device. rdmavt owns the verbs,
 * the rings and the CQs; this module is the hardware and the protocol engine.
 *
 * The locks are rdmavt's, in its order (r_lock, then s_lock), and never those
 * of two QPs at once.
 */
#ifndef HCASIM_RVT_H
#define HCASIM_RVT_H

#include <linux/pci.h>
#include <rdma/rdma_vt.h>
#include <rdma/rdmavt_qp.h>

#include "link.h"

enum {
	HCASIM_RVT_MAX_READS = 16,
};

struct hcasim_rvt_dev {
	struct rvt_dev_info rdi;	/* first, for rvt_alloc_device() */
	const struct hcasim_settings *settings;
	struct rvt_ibport port;
	u16 pkey;
	/* Never registered: rdmavt takes a PCI device's name for its messages. */
	struct pci_dev pci;
	struct hcasim_link link;
};

static inline struct hcasim_rvt_dev *to_hcasim_rvt(struct ib_device *ibdev)
{
	return container_of(ibdev, struct hcasim_rvt_dev, rdi.ibdev);
}

static inline bool hcasim_rvt_uses_ack_ring(const struct rvt_swqe *wqe)
{
	return wqe->wr.opcode == IB_WR_RDMA_READ ||
	       wqe->wr.opcode == IB_WR_ATOMIC_CMP_AND_SWP ||
	       wqe->wr.opcode == IB_WR_ATOMIC_FETCH_AND_ADD;
}

/* rvt_requester.c */
void hcasim_rvt_set_requester(struct rvt_driver_provided *driver);

/* rvt_responder.c */
enum ib_wc_status hcasim_rvt_respond(struct rvt_qp *qp, struct rvt_swqe *wqe);
void hcasim_rvt_retire_ack(struct rvt_qp *qp);

#endif /* HCASIM_RVT_H */
