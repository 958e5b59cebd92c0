// SPDX-License-Identifier: GPL-2.0
/*
 * What a RoCE port needs besides its QPs. The kernel's IB CM makes the
 * connections, through a GSI QP that is its own peer.
 */
#include <net/ipv6.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_mad.h>

#include "hcasim.h"

struct hcasim_ah {
	struct ib_ah ibah;
	union ib_gid dgid;
};

static struct hcasim_ah *to_hcasim_ah(struct ib_ah *ibah)
{
	return container_of(ibah, struct hcasim_ah, ibah);
}

/*
 * Write the header that precedes a datagram in its receive buffer, from which
 * the CM works out where to reply. Returns its enum rdma_network_type.
 */
u8 hcasim_roce_header(struct ib_ah *ah, union rdma_network_hdr *header)
{
	const union ib_gid *dgid = &to_hcasim_ah(ah)->dgid;
	const union ib_gid *sgid = &ah->sgid_attr->gid;
	enum rdma_network_type type = rdma_gid_attr_network_type(ah->sgid_attr);
	struct iphdr *ip = &header->roce4grh;

	memset(header, 0, sizeof(*header));
	if (type == RDMA_NETWORK_IPV4) {
		ip->version = 4;
		ip->ihl = sizeof(*ip) / sizeof(u32);
		ip->ttl = IPV6_DEFAULT_HOPLIMIT;
		ip->protocol = IPPROTO_UDP;
		ip->saddr = ((const struct in6_addr *)sgid)->s6_addr32[3];
		ip->daddr = ((const struct in6_addr *)dgid)->s6_addr32[3];
	} else {
		header->ibgrh.version_tclass_flow = cpu_to_be32(6 << 28);
		header->ibgrh.next_hdr = IPPROTO_UDP;
		header->ibgrh.hop_limit = IPV6_DEFAULT_HOPLIMIT;
		header->ibgrh.sgid = *sgid;
		header->ibgrh.dgid = *dgid;
	}
	return type;
}

static int hcasim_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
			    struct ib_udata *udata)
{
	to_hcasim_ah(ibah)->dgid = rdma_ah_read_grh(init->ah_attr)->dgid;
	return 0;
}

static int hcasim_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	return 0;
}

static int hcasim_query_pkey(struct ib_device *ibdev, u32 port, u16 index,
			     u16 *pkey)
{
	if (index)
		return -EINVAL;
	*pkey = IB_DEFAULT_PKEY_FULL;
	return 0;
}

static const struct ib_device_ops hcasim_roce_ops = {
	.create_ah = hcasim_create_ah,
	.destroy_ah = hcasim_destroy_ah,
	.query_pkey = hcasim_query_pkey,
	INIT_RDMA_OBJ_SIZE(ib_ah, hcasim_ah, ibah),
};

void hcasim_roce_init(struct hcasim_dev *dev)
{
	dev->ibdev.node_type = RDMA_NODE_IB_CA;
	ib_set_device_ops(&dev->ibdev, &hcasim_roce_ops);
}
