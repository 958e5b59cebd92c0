/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_VIEW_NETLINK_H
#define IB_DIM_VIEW_NETLINK_H

#include <net/genetlink.h>

#include "object/device.h"
#include "row.h"

struct ib_dim_dev *ib_dim_netlink_get_dev(struct net *net,
					  const struct nlattr *name,
					  struct netlink_ext_ack *extack);
int ib_dim_netlink_dump_start(struct netlink_callback *cb);
int ib_dim_netlink_dump(const struct genl_family *family, struct sk_buff *skb,
			struct netlink_callback *cb);
void ib_dim_netlink_notify(const struct genl_family *family, struct ib_device *ibdev,
			   const struct ib_dim_row *row);

#endif /* IB_DIM_VIEW_NETLINK_H */
