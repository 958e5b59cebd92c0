// SPDX-License-Identifier: GPL-2.0
/* The probe's debugfs file: parsing commands, and following the device. */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "probe.h"

#define COMMAND(name) { #name, probe_##name }
#define ARGUMENT(name, ...) { #name, offsetof(struct probe_args, name), __VA_ARGS__ }

static const struct command {
	const char *name;
	probe_command *run;
} device_commands[] = {
	COMMAND(device), COMMAND(open), COMMAND(close),
	COMMAND(cm_double_close), COMMAND(cm_reject), COMMAND(cm_no_listener),
	COMMAND(cm_reset_active), COMMAND(cm_reset_listener), {}
}, open_commands[] = {
	COMMAND(destroy), COMMAND(modify), COMMAND(query), COMMAND(attach),
	COMMAND(detach), COMMAND(register), COMMAND(recv), COMMAND(send),
	COMMAND(poll), COMMAND(compare), COMMAND(arm), COMMAND(moderate),
	COMMAND(events), {}
};

static const struct argument {
	const char *name;
	size_t offset;
	u32 preset;
	u32 max;	/* 0 if the verbs are left to judge */
} arguments[] = {
	ARGUMENT(side, REQUESTER, RESPONDER),
	ARGUMENT(cq, RECV_CQ, RECV_CQ),
	ARGUMENT(n, 1),
	ARGUMENT(len, 64, PROBE_BUFFER_BYTES),
	ARGUMENT(sges, 1),
	ARGUMENT(offset),
	ARGUMENT(type, IB_QPT_RC),
	ARGUMENT(srq),
	ARGUMENT(srq_limit),
	ARGUMENT(cqe, 512),
	ARGUMENT(wr, 128),
	ARGUMENT(one_cq),
	ARGUMENT(rnr_retry, PROBE_RETRY_FOREVER),
	ARGUMENT(op, IB_WR_SEND),
	ARGUMENT(flags, IB_SEND_SIGNALED),
	ARGUMENT(access, IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE |
			 IB_ACCESS_REMOTE_READ),
	ARGUMENT(key_xor),
	ARGUMENT(lkey_xor),
	ARGUMENT(state, IB_QPS_ERR),
	ARGUMENT(count),
	ARGUMENT(usecs),
	ARGUMENT(gap_usecs),
	ARGUMENT(group),
	ARGUMENT(spin),
	ARGUMENT(rearm),
	ARGUMENT(unlocked),
	ARGUMENT(wait_ms, 20),
	{}
};

DEFINE_MUTEX(probe_mutex);	/* held by each command */
static struct probe the_probe;
static struct dentry *probe_file;

void probe_reply(struct probe *probe, const char *format, ...)
{
	size_t len = strlen(probe->reply);
	va_list values;

	va_start(values, format);
	vscnprintf(probe->reply + len, sizeof(probe->reply) - len, format, values);
	va_end(values);
	strlcat(probe->reply, " ", sizeof(probe->reply));
}

static int parse_argument(char *word, struct probe_args *args)
{
	const char *name = strsep(&word, "=");
	const struct argument *argument;

	for (argument = arguments; word && argument->name; argument++) {
		u32 *value = (void *)args + argument->offset;

		if (strcmp(name, argument->name))
			continue;
		if (kstrtou32(word, 0, value))
			break;
		return argument->max && *value > argument->max ? -ERANGE : 0;
	}
	return -EBADMSG;
}

static probe_command *find_command(const struct command *table, const char *name)
{
	while (table->name && strcmp(table->name, name))
		table++;
	return table->run;
}

static int run_line(struct probe *probe, char *line)
{
	const char *name = strsep(&line, " ");
	const struct argument *argument;
	struct probe_args args;
	probe_command *run;
	int err = 0;

	for (argument = arguments; argument->name; argument++)
		*(u32 *)((void *)&args + argument->offset) = argument->preset;
	while (line && !err)
		err = parse_argument(strsep(&line, " "), &args);
	if (err)
		return err;

	run = find_command(device_commands, name);
	if (!run && probe->pd)
		run = find_command(open_commands, name);
	if (!run)
		return -EBADMSG;
	probe->reply[0] = '\0';
	return probe->device ? run(probe, &args) : -ENODEV;
}

static ssize_t probe_write(struct file *file, const char __user *text,
			   size_t len, loff_t *position)
{
	char *line = memdup_user_nul(text, min_t(size_t, len, PAGE_SIZE));
	int err;

	if (IS_ERR(line))
		return PTR_ERR(line);
	mutex_lock(&probe_mutex);
	err = run_line(&the_probe, strim(line));
	mutex_unlock(&probe_mutex);
	kfree(line);
	return err ?: len;
}

static ssize_t probe_read(struct file *file, char __user *text, size_t len,
			  loff_t *position)
{
	char reply[sizeof(the_probe.reply) + 1];
	int reply_len;

	mutex_lock(&probe_mutex);
	reply_len = scnprintf(reply, sizeof(reply), "%s\n", the_probe.reply);
	mutex_unlock(&probe_mutex);
	return simple_read_from_buffer(text, len, position, reply, reply_len);
}

static const struct file_operations probe_fops = {
	.owner = THIS_MODULE,
	.read = probe_read,
	.write = probe_write,
};

static int add_device(struct ib_device *device)
{
	mutex_lock(&probe_mutex);
	probe_close(&the_probe, NULL);
	the_probe.device = device;
	mutex_unlock(&probe_mutex);
	return 0;
}

static void remove_device(struct ib_device *device, void *data)
{
	mutex_lock(&probe_mutex);
	if (the_probe.device == device) {
		probe_close(&the_probe, NULL);
		the_probe.device = NULL;
	}
	mutex_unlock(&probe_mutex);
}

static struct ib_client probe_client = {
	.name = KBUILD_MODNAME,
	.add = add_device,
	.remove = remove_device,
};

static int __init probe_init(void)
{
	int err = ib_register_client(&probe_client);

	if (!err)
		probe_file = debugfs_create_file(KBUILD_MODNAME, 0600, NULL, NULL,
						 &probe_fops);
	return err;
}

static void __exit probe_exit(void)
{
	debugfs_remove(probe_file);
	ib_unregister_client(&probe_client);
}

module_init(probe_init);
module_exit(probe_exit);

MODULE_DESCRIPTION("Kernel verbs from a shell, for testing hcasim");
MODULE_LICENSE("GPL");
