/* SPDX-License-Identifier: GPL-2.0 */
/* What the adapter knows of IP: checksums, segmentation, and a datagram's header. */
#ifndef TRANSPORT_ETHERNET_H
#define TRANSPORT_ETHERNET_H

#include "transport/packet.h"

void ethernet_send(u8 *frame, u32 bytes, bool add_checksums);
void ethernet_send_segmented(const u8 *frame, u32 bytes, u32 header_bytes, u32 mss_bytes);
u16 ethernet_payload_sum(const u8 *frame, u32 bytes);
void ethernet_network_header(const struct packet *packet, struct ibv_grh *header);

#endif /* TRANSPORT_ETHERNET_H */
