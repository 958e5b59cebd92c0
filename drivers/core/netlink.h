/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_NETLINK_H
#define IB_DIM_NETLINK_H

#include <net/genetlink.h>

struct ib_device;
struct ib_dim_dev;
struct ib_dim_row;

int ib_dim_netlink_init(void);
void ib_dim_netlink_exit(void);
void ib_dim_netlink_notify(struct ib_device *ibdev, const struct ib_dim_row *row);

/* Between netlink.c and netlink_rows.c. */
extern struct genl_family ib_dim_family;

struct ib_dim_dev *ib_dim_netlink_get_dev(struct net *net,
					  const struct nlattr *name,
					  struct netlink_ext_ack *extack);
int ib_dim_netlink_dump_start(struct netlink_callback *cb);
int ib_dim_netlink_dump(struct sk_buff *skb, struct netlink_callback *cb);

#endif /* IB_DIM_NETLINK_H */
