// SPDX-License-Identifier: GPL-2.0
/* ib_dim/<device>/: a line of "key value" pairs for each row. */
#include <linux/ctype.h>
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "debugfs.h"
#include "snapshot.h"

/* Read-only, so that they open under lockdown, and for root alone. */
#define FILE_MODE 0400

static const struct view {
	const char *name;
	ib_dim_next_row_fn *next_row;
} views[] = {
	{ "dev_stats", ib_dim_snapshot_next_dev },
	{ "cq_stats", ib_dim_snapshot_next_cq },
	{ "qp_stats", ib_dim_snapshot_next_qp },
	{ "flight_recorder", ib_dim_snapshot_next_event },
};

struct reader {
	struct ib_dim_dev *dev;
	const struct view *view;
	struct ib_dim_row row;
};

static struct dentry *root;

/* The position is an object's id, so resuming costs the same anywhere. */
static void *rows_start(struct seq_file *seq, loff_t *pos)
{
	struct reader *reader = seq->private;
	unsigned long id = *pos;

	if (!reader->view->next_row(reader->dev, &id, &reader->row))
		return NULL;
	*pos = id;
	return &reader->row;
}

static void *rows_next(struct seq_file *seq, void *row, loff_t *pos)
{
	++*pos;
	return rows_start(seq, pos);
}

static void rows_stop(struct seq_file *seq, void *row)
{
}

/* Always one word of printable ASCII, whatever a process has called itself. */
static void show_text(struct seq_file *seq, const char *text)
{
	if (*text)
		seq_escape_str(seq, text, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND,
			       " \\\"");
	else
		seq_puts(seq, "\"\"");
}

static int rows_show(struct seq_file *seq, void *item)
{
	const struct ib_dim_row *row = item;
	int i;

	for (i = 0; i < row->nr_fields; i++) {
		const struct ib_dim_field *field = &row->fields[i];

		seq_puts(seq, row->strings + field->key_at);
		seq_putc(seq, ' ');
		if (field->type == IB_DIM_FIELD_NUMBER)
			seq_put_decimal_ull(seq, "", field->number);
		else if (field->type == IB_DIM_FIELD_TEXT)
			show_text(seq, row->strings + field->text_at);
		else
			seq_puts(seq, "unknown");
		seq_putc(seq, i + 1 < row->nr_fields ? ' ' : '\n');
	}
	return 0;
}

static const struct seq_operations rows_ops = {
	.start = rows_start,
	.next = rows_next,
	.stop = rows_stop,
	.show = rows_show,
};

static int rows_open(struct inode *inode, struct file *file)
{
	const char *name = file_dentry(file)->d_name.name;
	struct reader *reader;

	reader = __seq_open_private(file, &rows_ops, sizeof(*reader));
	if (!reader)
		return -ENOMEM;
	reader->dev = inode->i_private;
	for (reader->view = views; strcmp(reader->view->name, name);)
		reader->view++;
	return 0;
}

static const struct file_operations rows_fops = {
	.owner = THIS_MODULE,
	.open = rows_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = seq_release_private,
};

/* Return: the device's directory, for debugfs_remove(), which waits for its readers. */
struct dentry *ib_dim_debugfs_add(struct ib_dim_dev *dev)
{
	struct dentry *dir = debugfs_create_dir(dev_name(&dev->ibdev->dev), root);
	const struct view *view;

	for (view = views; view < views + ARRAY_SIZE(views); view++)
		debugfs_create_file(view->name, FILE_MODE, dir, dev, &rows_fops);
	return dir;
}

void ib_dim_debugfs_init(void)
{
	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
}

void ib_dim_debugfs_exit(void)
{
	debugfs_remove(root);
}
