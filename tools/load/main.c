// SPDX-License-Identifier: GPL-2.0
/*
 * debugfs ib_dim_load: each open file is one load. The first write sets it up,
 * a read runs it and returns its report, and closing the file ends it.
 */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "load.h"

#define MAX_WRITE_BYTES 1024

/* Guards both collections, and all setting up and ending; outside run_lock. */
static DEFINE_MUTEX(loads_lock);
static DEFINE_XARRAY(devices);
static LIST_HEAD(loads);
static struct dentry *debugfs_file;

static struct ib_device *find_device(const char *name)
{
	struct ib_device *ibdev;
	unsigned long index;

	xa_for_each(&devices, index, ibdev)
		if (!strcmp(dev_name(&ibdev->dev), name))
			return ibdev;
	return NULL;
}

static void end(struct load *load)
{
	lockdep_assert_held(&loads_lock);

	if (!load->ibdev)
		return;
	WRITE_ONCE(load->closing, true);
	WRITE_ONCE(load->set.stuck, 0);
	wake_up_all(&load->unstuck);
	load_wake(load);

	mutex_lock(&load->run_lock);
	load_qps_destroy(load);
	load_cqs_destroy(load);
	load_qps_free(load);
	ib_dealloc_pd(load->pd);
	list_del(&load->node);
	load->ibdev = NULL;
	mutex_unlock(&load->run_lock);
}

static int set_up(struct load *load)
{
	struct ib_device *ibdev = find_device(load->set.dev);
	int err;

	if (!ibdev) {
		pr_err("dev must name an RDMA device, and '%s' does not\n",
		       load->set.dev);
		return -ENODEV;
	}
	load->pd = ib_alloc_pd(ibdev, 0);
	if (IS_ERR(load->pd))
		return PTR_ERR(load->pd);
	load->ibdev = ibdev;
	list_add(&load->node, &loads);
	prandom_seed_state(&load->random, load->set.seed);

	err = load_cqs_create(load) ?: load_qps_create(load) ?:
	      load_connect_all(load);
	if (err)
		end(load);
	else
		/* Pairs with load_read(). */
		smp_store_release(&load->was_set_up, true);
	return err;
}

static ssize_t load_write(struct file *file, const char __user *buffer,
			  size_t len, loff_t *pos)
{
	struct load *load = file->private_data;
	char *text;
	int err;

	if (len > MAX_WRITE_BYTES)
		return -E2BIG;
	text = memdup_user_nul(buffer, len);
	if (IS_ERR(text))
		return PTR_ERR(text);

	mutex_lock(&loads_lock);
	if (load->closing)
		err = -ENODEV;
	else
		err = load_settings_parse(&load->set, text, !load->ibdev);
	if (!err && !load->ibdev)
		err = set_up(load);
	mutex_unlock(&loads_lock);
	kfree(text);

	wake_up_all(&load->unstuck);
	load_wake(load);
	return err ?: len;
}

/* Once a report has been read to its end, the next read starts another run. */
static ssize_t load_read(struct file *file, char __user *buffer, size_t len,
			 loff_t *pos)
{
	struct load *load = file->private_data;
	ssize_t copied;

	/* Pairs with set_up(). */
	if (!smp_load_acquire(&load->was_set_up))
		return -ENOTCONN;
	if (mutex_lock_interruptible(&load->run_lock))
		return -EINTR;
	if (!load->report_len)
		load_run(load);
	copied = simple_read_from_buffer(buffer, len, &load->report_pos,
					 load->report, load->report_len);
	if (!copied) {
		load->report_len = 0;
		load->report_pos = 0;
	}
	mutex_unlock(&load->run_lock);
	return copied;
}

static int load_open(struct inode *inode, struct file *file)
{
	struct load *load = kvzalloc(sizeof(*load), GFP_KERNEL);

	if (!load)
		return -ENOMEM;
	load_settings_init(&load->set);
	mutex_init(&load->run_lock);
	init_waitqueue_head(&load->submitter);
	init_waitqueue_head(&load->unstuck);
	file->private_data = load;
	return stream_open(inode, file);
}

static int load_release(struct inode *inode, struct file *file)
{
	mutex_lock(&loads_lock);
	end(file->private_data);
	mutex_unlock(&loads_lock);
	kvfree(file->private_data);
	return 0;
}

static const struct file_operations load_fops = {
	.owner = THIS_MODULE,
	.open = load_open,
	.read = load_read,
	.write = load_write,
	.release = load_release,
};

static int add_device(struct ib_device *ibdev)
{
	return xa_insert(&devices, ibdev->index, ibdev, GFP_KERNEL);
}

static void remove_device(struct ib_device *ibdev, void *client_data)
{
	struct load *load, *next;

	mutex_lock(&loads_lock);
	xa_erase(&devices, ibdev->index);
	list_for_each_entry_safe(load, next, &loads, node)
		if (load->ibdev == ibdev)
			end(load);
	mutex_unlock(&loads_lock);
}

static struct ib_client client = {
	.name = KBUILD_MODNAME,
	.add = add_device,
	.remove = remove_device,
};

static int __init load_init(void)
{
	int err = ib_register_client(&client);

	if (!err)
		debugfs_file = debugfs_create_file(KBUILD_MODNAME, 0600, NULL,
						   NULL, &load_fops);
	return err;
}

static void __exit load_exit(void)
{
	debugfs_remove(debugfs_file);
	ib_unregister_client(&client);
}

module_init(load_init);
module_exit(load_exit);

MODULE_DESCRIPTION("A load generator on plain RDMA verbs, for benchmarks and tests");
MODULE_LICENSE("GPL");
