// SPDX-License-Identifier: GPL-2.0
/* Offloads are for untagged IPv4, which is all that the guests speak. */
#include "transport/ethernet.h"

#include <net/checksum.h>
#include <net/ethernet.h>
#include <netinet/ip.h>

#include "transport/port.h"

/* UDP, the base and datagram transport headers, and the checksum. */
#define DATAGRAM_OVERHEAD_BYTES 32

void ethernet_send(u8 *frame, u32 bytes, bool add_checksums)
{
	if (add_checksums)
		net_checksum_calculate(frame, bytes, CSUM_ALL);
	port_send_ethernet(frame, bytes);
}

void ethernet_send_segmented(const u8 *frame, u32 bytes, u32 header_bytes, u32 mss_bytes)
{
	g_autofree u8 *memory = g_malloc(2 + header_bytes + mss_bytes);
	u8 *segment = memory + 2;	/* so that the IP header is aligned */
	struct iphdr *ip = (void *)segment + ETH_HLEN;
	struct tcphdr *tcp;
	u32 sent, part;

	if (header_bytes < ETH_HLEN + sizeof(*ip) + sizeof(*tcp))
		return;
	for (sent = 0; header_bytes + sent < bytes; sent += part) {
		part = MIN(mss_bytes, bytes - header_bytes - sent);
		memcpy(mempcpy(segment, frame, header_bytes), frame + header_bytes + sent, part);
		if (ETH_HLEN + ip->ihl * 4 + sizeof(*tcp) > header_bytes)
			return;
		tcp = (void *)ip + ip->ihl * 4;
		ip->tot_len = htons(header_bytes - ETH_HLEN + part);
		ip->id = htons(ntohs(ip->id) + sent / mss_bytes);
		tcp->seq = htonl(ntohl(tcp->seq) + sent);
		if (header_bytes + sent + part < bytes)
			tcp->th_flags &= ~(TH_FIN | TH_PUSH);
		ethernet_send(segment, header_bytes + part, true);
	}
}

u16 ethernet_payload_sum(const u8 *frame, u32 bytes)
{
	return ~net_raw_checksum((u8 *)frame + ETH_HLEN, bytes - ETH_HLEN);
}

/* What a UD receive finds before the message. IPv4 takes only the last 20 bytes. */
void ethernet_network_header(const struct packet *packet, struct ibv_grh *header)
{
	struct iphdr *ip = (void *)(header + 1) - sizeof(*ip);
	const struct route *route = &packet->route;
	u32 bytes = DATAGRAM_OVERHEAD_BYTES + packet->bytes;

	if (route->network != NETWORK_IPV4) {
		*header = (struct ibv_grh) {
			.version_tclass_flow = htonl(6 << 28),
			.paylen = htons(bytes),
			.next_hdr = route->network == NETWORK_IPV6 ? IPPROTO_UDP : 0x1b,
			.hop_limit = route->hop_limit,
			.sgid = route->source,
			.dgid = route->destination,
		};
		return;
	}

	memset(header, 0, sizeof(*header));
	ip->version = 4;
	ip->ihl = sizeof(*ip) / 4;
	ip->tot_len = htons(sizeof(*ip) + bytes);
	ip->ttl = route->hop_limit;
	ip->protocol = IPPROTO_UDP;
	memcpy(&ip->saddr, &route->source.raw[12], sizeof(ip->saddr));
	memcpy(&ip->daddr, &route->destination.raw[12], sizeof(ip->daddr));
	ip->check = htons(net_raw_checksum((u8 *)ip, sizeof(*ip)));
}
