/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An RDMA packet, as two models exchange it. It has what RoCE's headers have,
 * but not their encoding, since nothing else is on the link.
 */
#ifndef TRANSPORT_PACKET_H
#define TRANSPORT_PACKET_H

#include "machine/base.h"

#include <infiniband/verbs.h>

#define LARGEST_MTU_BYTES 4096
#define PSN_MASK 0xffffff
#define GSI_QPN 1

enum network { NETWORK_ROCE_V1, NETWORK_IPV6, NETWORK_IPV4 };

struct route {
	union ibv_gid source;
	union ibv_gid destination;
	enum network network;
	bool loops_back;
	u8 hop_limit;
	u32 qpn;
	u32 qkey;
};

enum packet_kind {
	PACKET_REQUEST,
	PACKET_RESPONSE,	/* to a read or an atomic */
	PACKET_ACK,		/* of this PSN and all before */
	PACKET_NAK_SEQUENCE,	/* the rest refuse this PSN, and acknowledge all before */
	PACKET_NAK_RNR,
	PACKET_NAK_FATAL,
};

/* What a request asks of the responder. */
struct operation {
	enum ibv_wr_opcode opcode;
	bool solicited;
	u32 immediate;		/* or the key to invalidate */
	struct ibv_sge remote;	/* its length is the whole message's */
	u64 compare;
	u64 swap_or_add;
};

struct packet {
	enum packet_kind kind;
	enum ibv_qp_type service;
	struct route route;
	u32 source_qpn;
	u32 psn;
	bool first;
	bool last;
	bool wants_ack;
	struct operation operation;
	u8 rnr_timer;
	enum ibv_wc_status status;	/* for the requester, in a fatal NAK */
	u32 bytes;
	u8 payload[LARGEST_MTU_BYTES];
};

static inline u32 psn_add(u32 psn, s32 count)
{
	return (psn + count) & PSN_MASK;
}

static inline s32 psn_since(u32 psn, u32 earlier)
{
	return sextract32(psn - earlier, 0, 24);
}

static inline bool is_atomic(enum ibv_wr_opcode opcode)
{
	return opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
}

static inline bool has_response(enum ibv_wr_opcode opcode)
{
	return opcode == IBV_WR_RDMA_READ || is_atomic(opcode);
}

static inline bool is_write(enum ibv_wr_opcode opcode)
{
	return opcode == IBV_WR_RDMA_WRITE || opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
}

static inline bool takes_receive(enum ibv_wr_opcode opcode)
{
	return opcode != IBV_WR_RDMA_WRITE && !has_response(opcode);
}

static inline u32 packets_for(u64 bytes, u32 mtu_bytes)
{
	return MAX(DIV_ROUND_UP(bytes, mtu_bytes), 1);
}

#endif /* TRANSPORT_PACKET_H */
