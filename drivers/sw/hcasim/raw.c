// SPDX-License-Identifier: GPL-2.0
/*
 * NetEffect's multicast acceleration: raw-packet QPs, which send and receive
 * whole Ethernet frames on the netdev. A QP gets the frames, arriving or
 * leaving, that are addressed to a group that it has attached to.
 */
#include <linux/etherdevice.h>

#include "hcasim.h"

enum {
	MIN_RECEIVES = 65,
	/* Beyond this, frames are lost as in any full transmit queue. */
	MAX_QUEUED_FRAMES = 4096,
};

struct hcasim_raw {
	struct list_head groups;	/* under dev->mutex */
	/* A netdev may not be called with interrupts off, as a post may be. */
	struct sk_buff_head frames;
	struct work_struct transmit_work;
};

struct group {
	struct list_head entry;
	struct packet_type tap;
	struct hcasim_qp *qp;
	u8 mac[ETH_ALEN] __aligned(2);
};

static void transmit_work(struct work_struct *work)
{
	struct hcasim_raw *raw = container_of(work, struct hcasim_raw, transmit_work);
	struct sk_buff *skb;

	while ((skb = skb_dequeue(&raw->frames))) {
		dev_queue_xmit(skb);
		cond_resched();
	}
}

enum ib_wc_status hcasim_raw_send(struct hcasim_qp *qp,
				  struct hcasim_cursor *frame, u32 len)
{
	struct net_device *netdev = to_hcasim(qp->ibqp.device)->netdev;
	struct hcasim_cursor data;
	struct sk_buff *skb;

	if (len < ETH_HLEN || len > READ_ONCE(netdev->mtu) + ETH_HLEN)
		return IB_WC_LOC_LEN_ERR;
	if (skb_queue_len_lockless(&qp->raw->frames) >= MAX_QUEUED_FRAMES)
		return IB_WC_SUCCESS;
	skb = netdev_alloc_skb(netdev, len);
	if (!skb)
		return IB_WC_SUCCESS;

	data = hcasim_cursor_at(skb_put(skb, len), len);
	if (!hcasim_copy(&data, frame, len)) {
		dev_kfree_skb_any(skb);
		return IB_WC_LOC_PROT_ERR;
	}
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
	skb->protocol = eth_hdr(skb)->h_proto;
	skb_queue_tail(&qp->raw->frames, skb);
	queue_work(hcasim_data_workqueue, &qp->raw->transmit_work);
	return IB_WC_SUCCESS;
}

/* A frame that finds no receive is lost. */
static void deliver(struct hcasim_qp *qp, struct sk_buff *skb)
{
	struct hcasim_dev *dev = to_hcasim(qp->ibqp.device);
	u32 len = skb->len - skb_mac_offset(skb);
	struct hcasim_cursor frame = hcasim_cursor_at(skb_mac_header(skb), len);
	struct hcasim_message message = {
		.payload = &frame,
		.cqe = {
			.visible_at_ns = ktime_get_ns() +
					 READ_ONCE(dev->settings->link_latency_ns),
			.byte_len = len,
			.opcode = IB_WC_RECV,
		},
	};
	unsigned long flags;

	spin_lock_irqsave(&qp->rq->lock, flags);
	if (hcasim_qp_is_receiving(qp) && hcasim_recv_ready(qp) &&
	    !hcasim_fault_names(&dev->settings->faults.stall, &qp->ibqp)) {
		atomic_inc(&dev->throttle.nr_frames);
		hcasim_recv_deliver(qp, &message);
	}
	spin_unlock_irqrestore(&qp->rq->lock, flags);
}

static int tap_frame(struct sk_buff *skb, struct net_device *netdev,
		     struct packet_type *tap, struct net_device *orig_netdev)
{
	struct group *group = container_of(tap, struct group, tap);

	if (ether_addr_equal_unaligned(eth_hdr(skb)->h_dest, group->mac)) {
		skb = skb_share_check(skb, GFP_ATOMIC);
		if (skb && !skb_linearize(skb))
			deliver(group->qp, skb);
	}
	consume_skb(skb);
	return NET_RX_SUCCESS;
}

/* A group's GID ends in its MAC address. */
static const u8 *group_mac(const union ib_gid *gid)
{
	return &gid->raw[sizeof(*gid) - ETH_ALEN];
}

static struct group *find_group(struct hcasim_qp *qp, const u8 *mac)
{
	struct group *group;

	list_for_each_entry(group, &qp->raw->groups, entry) {
		if (ether_addr_equal(group->mac, mac))
			return group;
	}
	return NULL;
}

static int join(struct hcasim_qp *qp, const u8 *mac)
{
	struct net_device *netdev = to_hcasim(qp->ibqp.device)->netdev;
	struct group *group = kzalloc(sizeof(*group), GFP_KERNEL);
	int err;

	if (!group)
		return -ENOMEM;
	err = dev_mc_add(netdev, mac);
	if (err) {
		kfree(group);
		return err;
	}

	group->qp = qp;
	ether_addr_copy(group->mac, mac);
	group->tap.type = htons(ETH_P_ALL);
	group->tap.dev = netdev;
	group->tap.func = tap_frame;
	list_add(&group->entry, &qp->raw->groups);
	dev_add_pack(&group->tap);
	return 0;
}

static void leave(struct group *group)
{
	dev_remove_pack(&group->tap);
	dev_mc_del(group->tap.dev, group->mac);
	list_del(&group->entry);
	kfree(group);
}

static int broken_rule(struct hcasim_qp *qp, const char *rule)
{
	ibdev_err(qp->ibqp.device, "a raw-packet QP needs %s\n", rule);
	return -EINVAL;
}

static int hcasim_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct hcasim_dev *dev = to_hcasim(ibqp->device);
	struct hcasim_qp *qp = to_hcasim_qp(ibqp);
	int err = 0;
	u32 posted;

	if (!qp->raw)
		return -EOPNOTSUPP;
	if (!is_multicast_ether_addr(group_mac(gid)))
		return broken_rule(qp, "a GID that ends in a multicast MAC address");

	spin_lock_irq(&qp->rq->lock);
	posted = qp->rq->posted - qp->rq->completed;
	spin_unlock_irq(&qp->rq->lock);
	if (posted < MIN_RECEIVES)
		return broken_rule(qp, "at least 65 receives posted");

	mutex_lock(&dev->mutex);
	if (!find_group(qp, group_mac(gid)))
		err = join(qp, group_mac(gid));
	mutex_unlock(&dev->mutex);
	return err;
}

static int hcasim_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct hcasim_dev *dev = to_hcasim(ibqp->device);
	struct hcasim_qp *qp = to_hcasim_qp(ibqp);
	struct group *group;

	if (!qp->raw)
		return -EOPNOTSUPP;

	mutex_lock(&dev->mutex);
	group = find_group(qp, group_mac(gid));
	if (group)
		leave(group);
	mutex_unlock(&dev->mutex);
	return group ? 0 : -EINVAL;
}

const struct ib_device_ops hcasim_raw_ops = {
	.attach_mcast = hcasim_attach_mcast,
	.detach_mcast = hcasim_detach_mcast,
};

int hcasim_raw_create(struct hcasim_qp *qp, const struct ib_qp_init_attr *init)
{
	if (init->send_cq == init->recv_cq)
		return broken_rule(qp, "separate send and receive CQs");
	if (init->cap.max_send_sge != 1)
		return broken_rule(qp, "exactly one send SGE");
	if (init->srq || init->cap.max_recv_wr < MIN_RECEIVES)
		return broken_rule(qp, "room of its own for at least 65 receives");

	qp->raw = kzalloc(sizeof(*qp->raw), GFP_KERNEL);
	if (!qp->raw)
		return -ENOMEM;
	INIT_LIST_HEAD(&qp->raw->groups);
	skb_queue_head_init(&qp->raw->frames);
	INIT_WORK(&qp->raw->transmit_work, transmit_work);
	return 0;
}

/* The QP is in RESET and out of dev->qps, so nothing else uses qp->raw. */
void hcasim_raw_destroy(struct hcasim_qp *qp)
{
	struct group *group, *next;

	if (!qp->raw)
		return;
	list_for_each_entry_safe(group, next, &qp->raw->groups, entry)
		leave(group);
	flush_work(&qp->raw->transmit_work);
	kfree(qp->raw);
}
