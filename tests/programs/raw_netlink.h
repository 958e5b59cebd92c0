/* SPDX-License-Identifier: GPL-2.0 */
/* Generic netlink with no library, so as to share no mistake with ibdim. */
#ifndef RAW_NETLINK_H
#define RAW_NETLINK_H

#include <err.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/genetlink.h>
#include <rdma/ib_dim_netlink.h>

struct message {
	struct nlmsghdr header;
	struct genlmsghdr genl;
	char attrs[32768];
};

static inline const void *attr_data(const struct nlattr *attr)
{
	return attr + 1;
}

/* Return: the first attribute of a type from *at to @end, and step past it. */
static inline const struct nlattr *next_attr(const char **at, const char *end, int type)
{
	while (*at < end) {
		const struct nlattr *attr = (const void *)*at;

		*at += NLA_ALIGN(attr->nla_len);
		if ((attr->nla_type & NLA_TYPE_MASK) == type)
			return attr;
	}
	return NULL;
}

static inline const struct nlattr *find_attr(const char *at, const char *end, int type)
{
	return next_attr(&at, end, type);
}

static inline void begin(struct message *message, int family, int cmd, int flags)
{
	message->header = (struct nlmsghdr) {
		.nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN),
		.nlmsg_type = family,
		.nlmsg_flags = NLM_F_REQUEST | flags,
	};
	message->genl = (struct genlmsghdr) { .cmd = cmd, .version = IB_DIM_GENL_VERSION };
}

static inline void put(struct message *message, int type, const void *data, size_t len)
{
	struct nlattr *attr = (void *)((char *)message + message->header.nlmsg_len);

	attr->nla_type = type;
	attr->nla_len = NLA_HDRLEN + len;
	memcpy(attr + 1, data, len);
	message->header.nlmsg_len += NLA_ALIGN(attr->nla_len);
}

static inline void transmit(int fd, const struct message *message)
{
	if (send(fd, message, message->header.nlmsg_len, 0) < 0)
		err(1, "send");
}

/* Return: a socket, with *family set to ib_dim's number. */
static inline int open_family(int *family)
{
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC), on = 1;
	static struct message message;

	if (fd < 0 || setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    setsockopt(fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)))
		err(1, "netlink socket");

	begin(&message, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	put(&message, CTRL_ATTR_FAMILY_NAME, IB_DIM_GENL_NAME, sizeof(IB_DIM_GENL_NAME));
	transmit(fd, &message);
	if (recv(fd, &message, sizeof(message), 0) < 0 ||
	    message.header.nlmsg_type != GENL_ID_CTRL)
		errx(1, "no family %s", IB_DIM_GENL_NAME);
	*family = *(const __u16 *)attr_data(find_attr(message.attrs,
			(char *)&message + message.header.nlmsg_len, CTRL_ATTR_FAMILY_ID));
	return fd;
}

#endif /* RAW_NETLINK_H */
