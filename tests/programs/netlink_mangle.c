// SPDX-License-Identifier: GPL-2.0
/*
 * netlink-mangle SEED COUNT DEVICE: send ib_dim requests that start out
 * plausible and are then damaged, and print the numbers of changes made, of
 * dumps begun and of refusals.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "raw_netlink.h"

static unsigned int changes, rows, refusals;

static unsigned int below(unsigned int limit)
{
	return random() % limit;
}

static __u32 some_number(void)
{
	static const __u32 edges[] = {
		99, 100, IB_DIM_USECS_MAX, IB_DIM_USECS_MAX + 1, IB_DIM_COUNT_MAX,
		IB_DIM_COUNT_MAX + 1, IB_DIM_STALL_MSECS_MAX + 1, INT32_MAX, UINT32_MAX, 0x80000000,
	};

	return below(4) ? below(7) : edges[below(10)];
}

static void put_number(struct message *message, int type)
{
	__u32 number = some_number();

	put(message, type, &number, sizeof(number));
}

static void compose(struct message *message, int family, const char *dev)
{
	int cmd = below(IB_DIM_CMD_EVENT_NTF + 2), settings = below(3);
	int dump = (cmd <= IB_DIM_CMD_EVENT_GET) != !below(16);

	begin(message, family, cmd, dump ? NLM_F_DUMP : NLM_F_ACK);
	if (below(8))
		put(message, IB_DIM_A_DEV_NAME, dev, strlen(dev) + 1);
	if (cmd == IB_DIM_CMD_CQ_SET || cmd == IB_DIM_CMD_CQ_RESET)
		put_number(message, IB_DIM_A_CQN);
	while ((cmd == IB_DIM_CMD_DEV_SET || cmd == IB_DIM_CMD_CQ_SET) && settings--)
		put_number(message, IB_DIM_A_POLICY + below(6));
}

/* The netlink header keeps its type, so that no other family is ever addressed. */
static void damage(struct message *message)
{
	unsigned int len = message->header.nlmsg_len - NLMSG_HDRLEN, i;
	char *payload = (char *)message + NLMSG_HDRLEN, noise[300];

	switch (below(4)) {
	case 0:
		payload[below(len)] ^= 1 << below(8);
		break;
	case 1:
		payload[below(len)] = random();
		break;
	case 2:
		message->header.nlmsg_len -= below(len + 1);
		break;
	default:
		for (i = 0; i < sizeof(noise); i++)
			noise[i] = random();
		put(message, below(16) | (below(4) ? 0 : NLA_F_NESTED), noise,
		    below(below(2) ? 9 : sizeof(noise)));
	}
}

/* The kernel answers within send(), so there is nothing to wait for. */
static void drain(int fd)
{
	static struct message reply;

	while (recv(fd, &reply, sizeof(reply), MSG_DONTWAIT) > 0) {
		if (reply.header.nlmsg_type >= NLMSG_MIN_TYPE)
			rows++;
		else if (*(int *)NLMSG_DATA(&reply.header))
			refusals++;
		else if (reply.header.nlmsg_type == NLMSG_ERROR)
			changes++;
	}
}

int main(int argc, char **argv)
{
	static struct message message;
	int family, fd, left;

	if (argc != 4)
		errx(2, "usage: netlink-mangle SEED COUNT DEVICE");
	srandom(atoi(argv[1]));
	fd = open_family(&family);

	for (left = atoi(argv[2]); left > 0; left--) {
		compose(&message, family, argv[3]);
		if (below(3))
			damage(&message);
		transmit(fd, &message);
		if (below(64)) {
			drain(fd);
		} else {
			/* Walk away from the answer. */
			close(fd);
			fd = open_family(&family);
		}
	}
	printf("%u %u %u\n", changes, rows, refusals);
	return 0;
}
