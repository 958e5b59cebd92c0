// SPDX-License-Identifier: GPL-2.0
/* Rows as netlink messages: dumps, notifications, and who may see what. */
#include <linux/user_namespace.h>
#include <net/sock.h>
#include <compat.h>

#include "netlink.h"
#include "snapshot.h"

/* Beside its strings, a field has its nest, a key's header, a pad and a u64. */
#define FIELD_OVERHEAD_BYTES (4 * NLA_HDRLEN + NLA_ALIGNTO + sizeof(u64))
#define LONGEST_ROW_BYTES \
	(IB_DIM_ROW_MAX_FIELDS * FIELD_OVERHEAD_BYTES + IB_DIM_ROW_STRING_BYTES)

#define KEYS(...) ((const char *const []) { __VA_ARGS__, NULL })

/*
 * Without CAP_NET_ADMIN a reader gets only what "rdma res" would tell it of a
 * CQ or QP. Counters and rings show when others do I/O, and with whom.
 */
static const struct view {
	ib_dim_next_row_fn *next_row;
	const char *const *public_keys;
} views[] = {
	[IB_DIM_CMD_DEV_GET] = {
		ib_dim_snapshot_next_dev,
		KEYS("dev", "backend", "adaptive-moderation", "policy",
		     "max-usecs", "usecs", "count", "actuator", "stall-msecs",
		     "latency-budget"),
	},
	[IB_DIM_CMD_CQ_GET] = {
		ib_dim_snapshot_next_cq,
		KEYS("dev", "cqn", "comm", "pid", "cqe", "users", "poll-ctx"),
	},
	[IB_DIM_CMD_QP_GET] = {
		ib_dim_snapshot_next_qp,
		KEYS("dev", "lqpn", "rqpn", "type", "state", "port", "comm", "pid"),
	},
	[IB_DIM_CMD_EVENT_GET] = { ib_dim_snapshot_next_event, KEYS("dev") },
};

/* No reference or lock is kept between the parts of a dump, only this. */
struct cursor {
	bool chosen;
	unsigned long dev_index;
	unsigned long last_dev_index;
	unsigned long id;
};

/* As in the RDMA core, another namespace's device does not exist. */
struct ib_dim_dev *ib_dim_netlink_get_dev(struct net *net,
					  const struct nlattr *name,
					  struct netlink_ext_ack *extack)
{
	struct ib_dim_dev *dev;
	unsigned long index;

	for (index = 0; (dev = ib_dim_dev_get_next(net, &index)); index++) {
		if (!strcmp(nla_data(name), dev->ibdev->name))
			return dev;
		ib_dim_dev_put(dev);
	}
	NL_SET_ERR_MSG_ATTR(extack, name, "no such device under ib_dim");
	return NULL;
}

static bool has_key(const struct ib_dim_row *row, const char *key)
{
	int i;

	for (i = 0; i < row->nr_fields; i++)
		if (!strcmp(row->strings + row->fields[i].key_at, key))
			return true;
	return false;
}

static void keep_public_fields(struct ib_dim_row *row, const char *const *keys)
{
	/* A process's name is for /proc to give, which may hide it. */
	bool hide_comm = has_key(row, "pid");
	int i, kept = 0;

	for (i = 0; i < row->nr_fields; i++) {
		const char *key = row->strings + row->fields[i].key_at;

		if (match_string(keys, -1, key) >= 0 &&
		    !(hide_comm && !strcmp(key, "comm")))
			row->fields[kept++] = row->fields[i];
	}
	row->nr_fields = kept;
}

static int put_field(struct sk_buff *skb, const struct ib_dim_row *row,
		     const struct ib_dim_field *field)
{
	struct nlattr *nest = nla_nest_start(skb, IB_DIM_A_FIELD);
	int err = 0;

	if (!nest ||
	    nla_put_string(skb, IB_DIM_FIELD_A_KEY, row->strings + field->key_at))
		return -EMSGSIZE;
	if (field->type == IB_DIM_FIELD_NUMBER)
		err = nla_put_u64_64bit(skb, IB_DIM_FIELD_A_NUMBER, field->number,
					IB_DIM_FIELD_A_PAD);
	else if (field->type == IB_DIM_FIELD_TEXT)
		err = nla_put_string(skb, IB_DIM_FIELD_A_TEXT,
				     row->strings + field->text_at);
	nla_nest_end(skb, nest);
	return err;
}

/* Finish the message that @header begins, if any, or take it back whole. */
static int put_row(struct sk_buff *skb, void *header, const struct ib_dim_row *row)
{
	int i;

	if (!header)
		return -EMSGSIZE;
	for (i = 0; i < row->nr_fields; i++) {
		if (put_field(skb, row, &row->fields[i])) {
			genlmsg_cancel(skb, header);
			return -EMSGSIZE;
		}
	}
	genlmsg_end(skb, header);
	return 0;
}

int ib_dim_netlink_dump_start(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct cursor) > sizeof(cb->ctx));

	cb->min_dump_alloc = genlmsg_total_size(LONGEST_ROW_BYTES);
	return 0;
}

/* Not part of starting, where Linux 6.1 has no extended ACK to give. */
static int choose_devices(struct netlink_callback *cb)
{
	const struct nlattr *name = compat_dump_attrs(cb)[IB_DIM_A_DEV_NAME];
	struct cursor *cursor = (void *)cb->ctx;
	struct ib_dim_dev *dev;

	cursor->chosen = true;
	cursor->last_dev_index = ULONG_MAX;
	if (!name)
		return 0;

	dev = ib_dim_netlink_get_dev(sock_net(cb->skb->sk), name, cb->extack);
	if (!dev)
		return -ENODEV;
	cursor->dev_index = dev->ibdev->index;
	cursor->last_dev_index = dev->ibdev->index;
	ib_dim_dev_put(dev);
	return 0;
}

static int dump_dev(const struct genl_family *family, struct sk_buff *skb,
		    struct netlink_callback *cb, struct ib_dim_dev *dev,
		    struct ib_dim_row *row)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);
	const struct view *view = &views[request->cmd];
	bool admin = netlink_capable(cb->skb, CAP_NET_ADMIN);
	struct cursor *cursor = (void *)cb->ctx;
	void *header;

	for (; view->next_row(dev, &cursor->id, row); cursor->id++) {
		if (!admin)
			keep_public_fields(row, view->public_keys);
		header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid,
				     cb->nlh->nlmsg_seq, family,
				     NLM_F_MULTI, request->cmd);
		if (put_row(skb, header, row))
			return -EMSGSIZE;
	}
	return 0;
}

int ib_dim_netlink_dump(const struct genl_family *family, struct sk_buff *skb,
			struct netlink_callback *cb)
{
	struct cursor *cursor = (void *)cb->ctx;
	struct ib_dim_dev *dev;
	struct ib_dim_row *row;
	unsigned long index;
	int err;

	err = cursor->chosen ? 0 : choose_devices(cb);
	if (err)
		return err;
	row = kmalloc(sizeof(*row), GFP_KERNEL);
	if (!row)
		return -ENOMEM;

	for (index = cursor->dev_index; !err; index++) {
		dev = ib_dim_dev_get_next(sock_net(cb->skb->sk), &index);
		if (!dev)
			break;
		if (index > cursor->last_dev_index) {
			ib_dim_dev_put(dev);
			break;
		}
		if (index != cursor->dev_index)
			cursor->id = 0;
		cursor->dev_index = index;
		err = dump_dev(family, skb, cb, dev, row);
		ib_dim_dev_put(dev);
	}
	kfree(row);
	return err && skb->len ? skb->len : err;
}

/*
 * The group checks rights only in the listener's own user namespace, so the
 * network namespaces that belong to any but the first are left out.
 */
void ib_dim_netlink_notify(const struct genl_family *family, struct ib_device *ibdev,
			   const struct ib_dim_row *row)
{
	struct sk_buff *skb, *copy;
	struct net *net;

	skb = genlmsg_new(LONGEST_ROW_BYTES, GFP_KERNEL);
	if (!skb)
		return;
	if (put_row(skb, genlmsg_put(skb, 0, 0, family, 0,
				     IB_DIM_CMD_EVENT_NTF), row))
		goto out;

	rcu_read_lock();
	for_each_net_rcu(net) {
		if (net->user_ns != &init_user_ns ||
		    !rdma_dev_access_netns(ibdev, net) ||
		    !genl_has_listeners(family, net, 0))
			continue;
		copy = skb_clone(skb, GFP_ATOMIC);
		if (copy)
			genlmsg_multicast_netns(family, net, copy, 0, 0,
						GFP_ATOMIC);
	}
	rcu_read_unlock();
out:
	nlmsg_free(skb);
}
