// SPDX-License-Identifier: GPL-2.0
#include "transport/port.h"

#include "machine/clock.h"
#include "machine/knob.h"
#include "machine/link.h"
#include "transport/front_end.h"

/* Ethernet, IPv4, UDP, the base transport header and both checksums. */
#define HEADER_BYTES 62
/* The preamble, and the gap between frames. */
#define GAP_BYTES 20
#define LOOPBACK_NS 1000

struct port port;
const struct front_end *front_end;

static void (*deliver)(const struct packet *packet);
static s64 free_at_ns;
static GRand *chance;

static u64 link_mbps = 100000;
static u64 drop_one_in;
static u64 dropped_packets;
static u64 oversize_frames;

ADD_KNOBS({ "link_mbps", &link_mbps, 1, 1000000, NULL },
	  SETTING(drop_one_in, INT32_MAX, NULL),
	  COUNTER(dropped_packets),
	  COUNTER(oversize_frames));

static size_t packet_size(const struct packet *packet)
{
	return offsetof(struct packet, payload) + packet->bytes;
}

static bool fits(u32 frame_bytes)
{
	oversize_frames += frame_bytes > port.mtu_bytes;
	return frame_bytes <= port.mtu_bytes;
}

static void receive_rdma(const void *data, u32 bytes)
{
	const struct packet *packet = data;

	if (drop_one_in && !g_rand_int_range(chance, 0, drop_one_in))
		dropped_packets++;
	else if (fits(HEADER_BYTES + packet->bytes))
		deliver(packet);
}

static void receive_ethernet(const void *frame, u32 bytes)
{
	if (fits(bytes))
		front_end->receive_ethernet(frame, bytes);
}

void port_open(void (*receive)(const struct packet *packet))
{
	deliver = receive;
	chance = g_rand_new_with_seed(1);
	link_listen(FRAME_RDMA, receive_rdma);
	link_listen(FRAME_ETHERNET, receive_ethernet);
}

void port_route(struct route *route, u32 address_index, const u8 *gid, const u8 *mac)
{
	const struct address *own = &port.addresses[address_index % NR_ADDRESSES];

	route->source = own->gid;
	route->network = own->network;
	route->loops_back = !memcmp(mac, own->mac, MAC_BYTES);
	memcpy(&route->destination, gid, sizeof(route->destination));
}

s64 port_free_at_ns(void)
{
	return free_at_ns;
}

/* Return: when the frame's last bit leaves. */
static s64 occupy(u32 frame_bytes)
{
	free_at_ns = MAX(free_at_ns, clock_now_ns()) +
		     (frame_bytes + GAP_BYTES) * 8ULL * NSEC_PER_USEC / link_mbps;
	return free_at_ns;
}

struct looped_packet {
	struct alarm arrival;
	struct packet packet;
};

static void looped_back(struct alarm *alarm)
{
	struct looped_packet *looped = container_of(alarm, struct looped_packet, arrival);

	receive_rdma(&looped->packet, packet_size(&looped->packet));
	g_free(looped);
}

void port_send(const struct packet *packet)
{
	s64 departs_ns = occupy(HEADER_BYTES + packet->bytes);
	struct looped_packet *looped;

	if (!packet->route.loops_back) {
		link_send(FRAME_RDMA, departs_ns, packet, packet_size(packet));
		return;
	}
	looped = g_new(struct looped_packet, 1);
	looped->arrival = (struct alarm) { .ring = looped_back };
	memcpy(&looped->packet, packet, packet_size(packet));
	alarm_set(&looped->arrival, departs_ns + LOOPBACK_NS);
}

void port_send_ethernet(const void *frame, u32 bytes)
{
	link_send(FRAME_ETHERNET, occupy(bytes), frame, bytes);
}
