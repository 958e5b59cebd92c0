// SPDX-License-Identifier: GPL-2.0
/*
 * netlink-client {dump|do} COMMAND [TYPE:KIND:VALUE]...: send one request, and
 * print its rows as debugfs would, or its error. KIND is u (u32), b (one byte),
 * s (a string) or r (a string without its NUL).
 *
 * netlink-client listen GROUP: print "listening", and then the group's rows.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "raw_netlink.h"

static void put_argument(struct message *message, const char *argument)
{
	int type, value_at = 0;
	__u32 number;
	char kind;

	if (sscanf(argument, "%d:%c:%n", &type, &kind, &value_at) != 2 || !value_at)
		errx(2, "bad attribute '%s'", argument);
	argument += value_at;
	number = strtoul(argument, NULL, 0);
	if (kind == 'u' || kind == 'b')
		put(message, type, &number, kind == 'u' ? sizeof(number) : 1);
	else
		put(message, type, argument, strlen(argument) + (kind == 's'));
}

static void print_field(const struct nlattr *nest)
{
	const char *at = attr_data(nest), *end = (const char *)nest + nest->nla_len;
	const struct nlattr *number = find_attr(at, end, IB_DIM_FIELD_A_NUMBER);
	const struct nlattr *text = find_attr(at, end, IB_DIM_FIELD_A_TEXT);
	unsigned long long value;

	printf("%s ", (const char *)attr_data(find_attr(at, end, IB_DIM_FIELD_A_KEY)));
	if (!number) {
		fputs(text ? attr_data(text) : "unknown", stdout);
		return;
	}
	if (number->nla_len != NLA_HDRLEN + sizeof(value))
		errx(1, "a number's attribute is %d bytes long", number->nla_len);
	memcpy(&value, attr_data(number), sizeof(value));
	printf("%llu", value);
}

static void print_row(const char *at, const char *end)
{
	const struct nlattr *nest;

	while ((nest = next_attr(&at, end, IB_DIM_A_FIELD))) {
		print_field(nest);
		putchar(at < end ? ' ' : '\n');
	}
	fflush(stdout);
}

static void take(const struct nlmsghdr *header)
{
	const char *data = NLMSG_DATA(header), *end = (const char *)header + header->nlmsg_len;
	bool ack = header->nlmsg_type == NLMSG_ERROR;
	int error = -*(const int *)data;
	const struct nlattr *reason;

	if (!ack && header->nlmsg_type != NLMSG_DONE) {
		print_row(data + GENL_HDRLEN, end);
		return;
	}
	if (!error)
		exit(0);
	reason = find_attr(data + (ack ? sizeof(struct nlmsgerr) : sizeof(int)), end,
			   NLMSGERR_ATTR_MSG);
	errx(1, "%s: %s", strerror(error), reason ? (const char *)attr_data(reason) : "");
}

static void join(int fd, int group)
{
	if (setsockopt(fd, SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, &group, sizeof(group)))
		err(1, "joining the group");
	puts("listening");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	static struct message message;
	struct nlmsghdr *header;
	int family, fd, len, i;

	if (argc < 3)
		errx(2, "too few arguments");
	fd = open_family(&family);
	if (!strcmp(argv[1], "listen")) {
		join(fd, strtol(argv[2], NULL, 0));
	} else {
		begin(&message, family, atoi(argv[2]),
		      strcmp(argv[1], "dump") ? NLM_F_ACK : NLM_F_DUMP);
		for (i = 3; i < argc; i++)
			put_argument(&message, argv[i]);
		transmit(fd, &message);
	}

	while ((len = recv(fd, &message, sizeof(message), 0)) > 0)
		for (header = &message.header; NLMSG_OK(header, (unsigned int)len);
		     header = NLMSG_NEXT(header, len))
			take(header);
	err(1, "recv");
}
