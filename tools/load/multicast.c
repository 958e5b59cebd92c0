// SPDX-License-Identifier: GPL-2.0
/* A feed of Ethernet frames between two raw-packet QPs, with a group of its own. */
#include <linux/etherdevice.h>

#include "load.h"

/* Multicast, and locally administered. */
#define FIRST_GROUP_MAC 0x030000000000ULL

/* The group's MAC address is the end of its GID. */
static u8 *make_group(const struct load_end *server, union ib_gid *gid)
{
	u8 *mac = &gid->raw[sizeof(*gid) - ETH_ALEN];

	*gid = (union ib_gid) { .raw = { 0xff } };
	u64_to_ether_addr(FIRST_GROUP_MAC | server->qpn, mac);
	return mac;
}

static int make_ready(struct load_end *end)
{
	struct ib_qp_attr receiving = { .qp_state = IB_QPS_RTR };
	struct ib_qp_attr sending = { .qp_state = IB_QPS_RTS };

	return ib_modify_qp(end->qp, &receiving, IB_QP_STATE) ?:
	       ib_modify_qp(end->qp, &sending, IB_QP_STATE);
}

/* ib_attach_mcast() takes only UD QPs, so these go to the driver directly. */
int load_multicast_join(struct load_end *client)
{
	struct load_end *server = client->peer;
	struct load *load = client->load;
	union ib_gid gid;
	u8 *mac = make_group(server, &gid);
	struct ethhdr *header;
	int err;
	u32 i;

	if (!load->ibdev->ops.attach_mcast)
		return -EOPNOTSUPP;
	for (i = 0; i < load->set.ring; i++) {
		header = (void *)client->sends[i].words - load_header_bytes(load);
		ether_addr_copy(header->h_dest, mac);
		header->h_proto = htons(ETH_P_802_EX1);
	}
	err = make_ready(client) ?: make_ready(server) ?:
	      load->ibdev->ops.attach_mcast(server->qp, &gid, 0);
	client->connected = !err;
	server->connected = !err;
	return err;
}

void load_multicast_leave(struct load_end *server)
{
	union ib_gid gid;

	make_group(server, &gid);
	server->load->ibdev->ops.detach_mcast(server->qp, &gid, 0);
}
