// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "kernel.h"
#include "text.h"

/* The most that the kernel puts in one part of a dump. */
#define RECEIVE_BYTES 32768

struct exchange {
	row_fn *fn;
	void *context;
	bool finished;
	int error;		/* the kernel's, a positive errno */
	char reason[128];	/* its extended ACK */
};

static struct nl_sock *sock;
static int family;

bool complain_of_rights(void)
{
	return complain("permission denied: this needs CAP_NET_ADMIN on the host");
}

static bool complain_of_unload(void)
{
	return complain("the ib_dim module was unloaded");
}

static bool complain_of_netlink(int err)
{
	return complain("netlink: %s", nl_geterror(err));
}

static bool connect_once(void)
{
	const int on = 1;
	int err;

	if (sock)
		return true;
	sock = must(nl_socket_alloc());
	err = genl_connect(sock);
	if (err)
		return complain_of_netlink(err);
	if (setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)))
		return complain("netlink: %s", strerror(errno));
	nl_socket_set_msg_buf_size(sock, RECEIVE_BYTES);
	nl_socket_disable_seq_check(sock);

	family = genl_ctrl_resolve(sock, IB_DIM_GENL_NAME);
	if (family == -NLE_OBJ_NOTFOUND)
		return complain("the ib_dim module is not loaded; try 'modprobe ib_dim'");
	return family >= 0 || complain_of_netlink(family);
}

static void add_field(json_object *row, struct nlattr *nest)
{
	json_object *value = NULL;
	const char *key = NULL;
	struct nlattr *attr;
	int left;

	nla_for_each_nested(attr, nest, left) {
		switch (nla_type(attr)) {
		case IB_DIM_FIELD_A_KEY:
			key = nla_get_string(attr);
			break;
		case IB_DIM_FIELD_A_NUMBER:
			value = must(json_object_new_uint64(nla_get_u64(attr)));
			break;
		case IB_DIM_FIELD_A_TEXT:
			value = must(json_object_new_string(nla_get_string(attr)));
			break;
		}
	}
	if (key)
		json_object_object_add_ex(row, key, value, JSON_C_OBJECT_ADD_KEY_IS_NEW);
}

static void take_row(struct exchange *exchange, struct nlmsghdr *header)
{
	json_object *row = must(json_object_new_object());
	struct nlattr *attr;
	int left;

	nlmsg_for_each_attr(attr, header, GENL_HDRLEN, left)
		if (nla_type(attr) == IB_DIM_A_FIELD)
			add_field(row, attr);
	exchange->fn(row, exchange->context);
	json_object_put(row);
}

/* An ACK and the end of a dump both hold an errno, and later the reason. */
static void take_verdict(struct exchange *exchange, struct nlmsghdr *header,
			 size_t reason_at)
{
	struct nlattr *reason = nlmsg_find_attr(header, reason_at, NLMSGERR_ATTR_MSG);

	exchange->finished = true;
	exchange->error = -*(int *)nlmsg_data(header);
	if (reason)
		nla_strlcpy(exchange->reason, reason, sizeof(exchange->reason));
}

static bool announces_unload(struct nlmsghdr *header)
{
	struct nlattr *id = nlmsg_find_attr(header, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID);

	return genlmsg_hdr(header)->cmd == CTRL_CMD_DELFAMILY && id &&
	       nla_get_u16(id) == family;
}

static int take_message(struct nl_msg *message, void *context)
{
	struct nlmsghdr *header = nlmsg_hdr(message);
	struct exchange *exchange = context;

	/* Only the kernel's word counts. */
	if (nlmsg_get_src(message)->nl_pid)
		return NL_SKIP;

	if (header->nlmsg_type == NLMSG_ERROR)
		take_verdict(exchange, header, sizeof(struct nlmsgerr));
	else if (header->nlmsg_type == NLMSG_DONE)
		take_verdict(exchange, header, sizeof(int));
	else if (header->nlmsg_type == GENL_ID_CTRL)
		exchange->finished = announces_unload(header);
	else if (header->nlmsg_type == family && exchange->fn)
		take_row(exchange, header);
	return exchange->finished ? NL_STOP : NL_SKIP;
}

/* Return: 0, or a libnl error. */
static int receive(struct exchange *exchange)
{
	int err = 0;

	nl_socket_modify_cb(sock, NL_CB_MSG_IN, NL_CB_CUSTOM, take_message, exchange);
	while (!exchange->finished && err >= 0)
		err = nl_recvmsgs_default(sock);
	return err < 0 ? err : 0;
}

static struct nl_msg *new_request(enum ib_dim_cmd request, int flags, const char *dev)
{
	struct nl_msg *message = must(nlmsg_alloc());

	/* A page holds any request, so adding to it cannot fail. */
	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, flags, request,
		    IB_DIM_GENL_VERSION);
	if (dev)
		nla_put_string(message, IB_DIM_A_DEV_NAME, dev);
	return message;
}

/* @dev and @cqn are for the complaint, and may be NULL. */
static bool ask(struct nl_msg *message, struct exchange *exchange,
		const char *dev, const char *cqn)
{
	int err = nl_send_auto(sock, message);
	const char *reason;

	nlmsg_free(message);
	if (err >= 0)
		err = receive(exchange);
	if (err)
		return complain_of_netlink(err);
	if (!exchange->error)
		return true;
	if (exchange->error == EPERM)
		return complain_of_rights();
	/* Netlink's own answers, with no reason, once the module is going or gone. */
	if ((exchange->error == EPROTONOSUPPORT || exchange->error == ENOENT) && !*exchange->reason)
		return complain_of_unload();

	reason = *exchange->reason ? exchange->reason : strerror(exchange->error);
	if (cqn && exchange->error != ENODEV)
		return complain("dev %s cqn %s: %s", dev, cqn, reason);
	return dev ? complain("dev %s: %s", dev, reason) : complain("%s", reason);
}

bool kernel_dump(enum ib_dim_cmd request, const char *dev, row_fn *fn, void *context)
{
	struct exchange exchange = { .fn = fn, .context = context };

	return connect_once() &&
	       ask(new_request(request, NLM_F_DUMP, dev), &exchange, dev, NULL);
}

static void collect(json_object *row, void *rows)
{
	json_object_array_add(rows, json_object_get(row));
}

json_object *kernel_rows(enum ib_dim_cmd request, const char *dev)
{
	json_object *rows = must(json_object_new_array());

	if (kernel_dump(request, dev, collect, rows))
		return rows;
	json_object_put(rows);
	return NULL;
}

bool kernel_change(const struct command *command, bool check_only)
{
	const char *dev = command->args[KW_DEV].text;
	struct exchange exchange = {};
	struct nl_msg *message;
	enum keyword_id id;

	if (!connect_once())
		return false;
	message = new_request(command->request, 0, dev);
	for (id = 0; id < NR_KEYWORDS; id++)
		if (id != KW_DEV && command->args[id].text)
			nla_put_u32(message, keywords[id].attr, command->args[id].number);
	if (check_only)
		nla_put_flag(message, IB_DIM_A_CHECK_ONLY);
	return ask(message, &exchange, dev, command->args[KW_CQN].text);
}

bool kernel_listen(row_fn *fn, void *context)
{
	struct exchange exchange = { .fn = fn, .context = context };
	int events, families, err;

	if (!connect_once())
		return false;
	nl_socket_modify_cb(sock, NL_CB_MSG_IN, NL_CB_DEFAULT, NULL, NULL);
	events = genl_ctrl_resolve_grp(sock, IB_DIM_GENL_NAME, IB_DIM_GENL_EVENTS);
	families = genl_ctrl_resolve_grp(sock, "nlctrl", "notify");
	if (events < 0 || families < 0)
		return complain_of_netlink(events < 0 ? events : families);
	err = nl_socket_add_memberships(sock, events, families, 0);
	if (err)
		return complain_of_netlink(err);

	/* That is what libnl calls ENOBUFS. */
	while ((err = receive(&exchange)) == -NLE_NOMEM)
		complain("events came too fast and some were lost; see 'ibdim event show'");
	return err ? complain_of_netlink(err) : complain_of_unload();
}
