// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family, and its requests that change something. */
#include <linux/module.h>
#include <compat.h>

#include "control.h"
#include "hook/track.h"
#include "moderate/moderate.h"
#include "moderate/stats.h"
#include "params.h"
#include "view/netlink.h"
#include "view/snapshot.h"

static_assert(IB_DIM_DEV_NAME_BYTES == IB_DEVICE_NAME_MAX);

/* The settings' attributes are in the order of their table. */
#define SETTING_ATTR(id) (IB_DIM_A_POLICY + (id))
static_assert(SETTING_ATTR(IB_DIM_NR_SETTINGS - 1) == IB_DIM_A_LATENCY_BUDGET);

static struct genl_family family;

/* Overwrite those of @settings that the request names; a zero takes @unset's. */
static int read_settings(struct genl_info *info, struct ib_dim_settings *settings,
			 const struct ib_dim_settings *unset)
{
	const struct ib_dim_setting *setting;
	struct nlattr *attr;
	int id;

	for (id = 0; id < IB_DIM_NR_SETTINGS; id++) {
		setting = &ib_dim_setting_table[id];
		attr = info->attrs[SETTING_ATTR(id)];
		if (attr)
			ib_dim_setting_put(settings, setting, nla_get_u32(attr) ?:
					   ib_dim_setting_get(unset, setting));
	}

	setting = ib_dim_settings_first_invalid(settings);
	if (!setting)
		return 0;
	id = setting - ib_dim_setting_table;
	NL_SET_ERR_MSG_ATTR(info->extack, info->attrs[SETTING_ATTR(id)],
			    "the setting is out of range");
	return -ERANGE;
}

static int change_dev(struct ib_dim_dev *dev, struct genl_info *info)
{
	struct ib_dim_settings change = {};
	int err;

	err = read_settings(info, &change, &ib_dim_defaults);
	if (err || info->attrs[IB_DIM_A_CHECK_ONLY])
		return err;

	mutex_lock(&dev->lock);
	if (info->genlhdr->cmd == IB_DIM_CMD_DEV_RESET)
		ib_dim_stats_reset_dev(to_mdev(dev));
	else
		ib_dim_moderate_configure_dev(to_mdev(dev), &change);
	mutex_unlock(&dev->lock);
	return 0;
}

static int change_live_cq(struct ib_dim_dev *dev, struct ib_cq *ibcq,
			  struct genl_info *info)
{
	static const struct ib_dim_settings inherit;
	struct ib_dim_moderated_cq *mcq;
	struct ib_dim_settings own;
	int err;

	if (ib_dim_cq_why_left_alone(ibcq)) {
		NL_SET_ERR_MSG_ATTR(info->extack, info->attrs[IB_DIM_A_CQN],
				    "the CQ is unmanaged");
		return -EOPNOTSUPP;
	}
	/* There, a CQ that we have no record of may be destroyed already. */
	if (!COMPAT_RESTRACK_GUARDS_DESTROY && !ib_dim_cq_find(ibcq)) {
		NL_SET_ERR_MSG_ATTR(info->extack, info->attrs[IB_DIM_A_CQN],
				    "on this kernel, a CQ takes settings only once a QP has used it");
		return -EAGAIN;
	}
	mcq = to_mcq(ib_dim_track_cq(dev, ibcq));
	if (!mcq)
		return -ENOMEM;
	own = ib_dim_own_settings(mcq);
	err = read_settings(info, &own, &inherit);
	if (err || info->attrs[IB_DIM_A_CHECK_ONLY])
		return err;

	if (info->genlhdr->cmd == IB_DIM_CMD_CQ_RESET)
		ib_dim_stats_reset_cq(mcq);
	else
		ib_dim_moderate_configure_cq(mcq, &own);
	return 0;
}

static int change_cq(struct ib_dim_dev *dev, struct genl_info *info)
{
	struct nlattr *cqn = info->attrs[IB_DIM_A_CQN];
	struct rdma_restrack_entry *res;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, IB_DIM_A_CQN)) {
		GENL_SET_ERR_MSG(info, "the request names no CQ");
		return -EINVAL;
	}
	res = rdma_restrack_get_byid(dev->ibdev, RDMA_RESTRACK_CQ,
				     nla_get_u32(cqn));
	if (IS_ERR(res)) {
		NL_SET_ERR_MSG_ATTR(info->extack, cqn, "no such CQ");
		return -ENOENT;
	}
	mutex_lock(&dev->lock);
	err = change_live_cq(dev, container_of(res, struct ib_cq, res), info);
	mutex_unlock(&dev->lock);
	rdma_restrack_put(res);
	return err;
}

static int with_dev(struct genl_info *info,
		    int (*change)(struct ib_dim_dev *dev, struct genl_info *info))
{
	struct ib_dim_dev *dev;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, IB_DIM_A_DEV_NAME)) {
		GENL_SET_ERR_MSG(info, "the request names no device");
		return -EINVAL;
	}
	dev = ib_dim_netlink_get_dev(genl_info_net(info),
				     info->attrs[IB_DIM_A_DEV_NAME], info->extack);
	if (!dev)
		return -ENODEV;
	err = change(dev, info);
	ib_dim_dev_put(dev);
	return err;
}

static int dev_doit(struct sk_buff *skb, struct genl_info *info)
{
	return with_dev(info, change_dev);
}

static int cq_doit(struct sk_buff *skb, struct genl_info *info)
{
	return with_dev(info, change_cq);
}

static int dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	return ib_dim_netlink_dump(&family, skb, cb);
}

#define NAME_POLICY { .type = NLA_NUL_STRING, .len = IB_DIM_DEV_NAME_BYTES - 1 }

/* One size for all, so that any attribute can be looked for in any request. */
#define NR_ATTRS SETTING_ATTR(IB_DIM_NR_SETTINGS)

static const struct nla_policy get_policy[NR_ATTRS] = {
	[IB_DIM_A_DEV_NAME] = NAME_POLICY,
};

static const struct nla_policy dev_reset_policy[NR_ATTRS] = {
	[IB_DIM_A_DEV_NAME] = NAME_POLICY,
	[IB_DIM_A_CHECK_ONLY] = { .type = NLA_FLAG },
};

static const struct nla_policy cq_reset_policy[NR_ATTRS] = {
	[IB_DIM_A_DEV_NAME] = NAME_POLICY,
	[IB_DIM_A_CHECK_ONLY] = { .type = NLA_FLAG },
	[IB_DIM_A_CQN] = { .type = NLA_U32 },
};

static const struct nla_policy dev_set_policy[NR_ATTRS] = {
	[IB_DIM_A_DEV_NAME] = NAME_POLICY,
	[IB_DIM_A_CHECK_ONLY] = { .type = NLA_FLAG },
	[IB_DIM_A_POLICY ... IB_DIM_A_LATENCY_BUDGET] = { .type = NLA_U32 },
};

static const struct nla_policy cq_set_policy[NR_ATTRS] = {
	[IB_DIM_A_DEV_NAME] = NAME_POLICY,
	[IB_DIM_A_CHECK_ONLY] = { .type = NLA_FLAG },
	[IB_DIM_A_CQN] = { .type = NLA_U32 },
	[IB_DIM_A_POLICY ... IB_DIM_A_ACTUATOR] = { .type = NLA_U32 },
	[IB_DIM_A_LATENCY_BUDGET] = { .type = NLA_U32 },
};

#define GET_OP(_cmd, _flags) {						\
	.cmd = _cmd, .flags = _flags,					\
	.start = ib_dim_netlink_dump_start, .dumpit = dumpit,		\
	.policy = get_policy, .maxattr = NR_ATTRS - 1 }

#define CHANGE_OP(_cmd, _doit, _policy) {				\
	.cmd = _cmd, .flags = GENL_ADMIN_PERM, .doit = _doit,		\
	.policy = _policy, .maxattr = NR_ATTRS - 1 }

static const struct genl_ops ops[] = {
	GET_OP(IB_DIM_CMD_DEV_GET, 0),
	GET_OP(IB_DIM_CMD_CQ_GET, 0),
	GET_OP(IB_DIM_CMD_QP_GET, 0),
	GET_OP(IB_DIM_CMD_EVENT_GET, GENL_ADMIN_PERM),
	CHANGE_OP(IB_DIM_CMD_DEV_SET, dev_doit, dev_set_policy),
	CHANGE_OP(IB_DIM_CMD_CQ_SET, cq_doit, cq_set_policy),
	CHANGE_OP(IB_DIM_CMD_DEV_RESET, dev_doit, dev_reset_policy),
	CHANGE_OP(IB_DIM_CMD_CQ_RESET, cq_doit, cq_reset_policy),
};

static const struct genl_multicast_group groups[] = {
	{ .name = IB_DIM_GENL_EVENTS, .flags = GENL_MCAST_CAP_NET_ADMIN },
};

/*
 * There is no MODULE_ALIAS_GENL_FAMILY: with one, any user's look-up would load
 * the module, and so start moderating the host's disks.
 */
static struct genl_family family __ro_after_init = {
	.name = IB_DIM_GENL_NAME,
	.version = IB_DIM_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,	/* a firmware command must not hold genl_mutex */
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

/* The flight recorder's callback: it also tells the family's listeners. */
struct ib_dim_row *ib_dim_control_report(const struct ib_dim_event *event)
{
	struct ib_dim_row *row = ib_dim_snapshot_event(event);

	if (row)
		ib_dim_netlink_notify(&family, event->qp->dev->ibdev, row);
	return row;
}

int __init ib_dim_control_init(void)
{
	return genl_register_family(&family);
}

void ib_dim_control_exit(void)
{
	genl_unregister_family(&family);
}
