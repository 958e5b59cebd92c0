/* SPDX-License-Identifier: GPL-2.0 */
/* The adapter's one Ethernet port: its pace, its MTU, its losses and its counters. */
#ifndef TRANSPORT_PORT_H
#define TRANSPORT_PORT_H

#include "transport/packet.h"

#define NR_ADDRESSES 16
#define MAC_BYTES 6

struct address {
	union ibv_gid gid;
	u8 mac[MAC_BYTES];
	enum network network;
};

struct port {
	u32 mtu_bytes;		/* of a whole frame */
	struct address addresses[NR_ADDRESSES];
	struct {
		u32 out_of_buffer;
		u32 out_of_sequence;
		u32 duplicate_request;
		u32 rnr_nak_retry_err;
		u32 packet_seq_err;
		u32 implied_nak_seq_err;
		u32 local_ack_timeout_err;
	} counters;
};

extern struct port port;

void port_open(void (*receive)(const struct packet *packet));
void port_route(struct route *route, u32 address_index, const u8 *gid, const u8 *mac);
s64 port_free_at_ns(void);
void port_send(const struct packet *packet);
void port_send_ethernet(const void *frame, u32 bytes);

#endif /* TRANSPORT_PORT_H */
