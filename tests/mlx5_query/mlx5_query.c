// SPDX-License-Identifier: GPL-2.0
/*
 * What a ConnectX-5's firmware says of a QP and of its receive CQ, most of
 * which mlx5_ib passes on to nobody. In debugfs mlx5_query, write the QP's
 * number to "qpn", and read "state" as "key value" pairs.
 */
#include <linux/debugfs.h>
#include <linux/mlx5/driver.h>
#include <linux/module.h>
#include <linux/pci.h>

#define PCI_DEVICE_ID_CONNECTX_5 0x1017

#define SHOW(seq, type, context, name) \
	seq_printf(seq, #name " %u ", MLX5_GET(type, context, name))

static struct dentry *folder;
static u32 qpn;

static int show_cq(struct seq_file *seq, struct mlx5_core_dev *dev, u32 cqn)
{
	u32 out[MLX5_ST_SZ_DW(query_cq_out)] = {};
	u32 in[MLX5_ST_SZ_DW(query_cq_in)] = {};
	void *cqc = MLX5_ADDR_OF(query_cq_out, out, cq_context);
	int err;

	MLX5_SET(query_cq_in, in, opcode, MLX5_CMD_OP_QUERY_CQ);
	MLX5_SET(query_cq_in, in, cqn, cqn);
	err = mlx5_cmd_exec_inout(dev, query_cq, in, out);
	if (err)
		return err;

	SHOW(seq, cqc, cqc, status);
	SHOW(seq, cqc, cqc, st);
	SHOW(seq, cqc, cqc, cq_period);
	SHOW(seq, cqc, cqc, cq_max_count);
	SHOW(seq, cqc, cqc, last_notified_index);
	SHOW(seq, cqc, cqc, producer_counter);
	SHOW(seq, cqc, cqc, consumer_counter);
	seq_putc(seq, '\n');
	return 0;
}

static int show_qp(struct seq_file *seq, struct mlx5_core_dev *dev)
{
	u32 out[MLX5_ST_SZ_DW(query_qp_out)] = {};
	u32 in[MLX5_ST_SZ_DW(query_qp_in)] = {};
	void *qpc = MLX5_ADDR_OF(query_qp_out, out, qpc);
	int err;

	MLX5_SET(query_qp_in, in, opcode, MLX5_CMD_OP_QUERY_QP);
	MLX5_SET(query_qp_in, in, qpn, qpn);
	err = mlx5_cmd_exec_inout(dev, query_qp, in, out);
	if (err)
		return err;

	SHOW(seq, qpc, qpc, next_send_psn);
	SHOW(seq, qpc, qpc, last_acked_psn);
	SHOW(seq, qpc, qpc, next_rcv_psn);
	SHOW(seq, qpc, qpc, rmsn);
	SHOW(seq, qpc, qpc, hw_sq_wqebb_counter);
	SHOW(seq, qpc, qpc, sw_sq_wqebb_counter);
	SHOW(seq, qpc, qpc, hw_rq_counter);
	SHOW(seq, qpc, qpc, sw_rq_counter);
	return show_cq(seq, dev, MLX5_GET(qpc, qpc, cqn_rcv));
}

static int state_show(struct seq_file *seq, void *unused)
{
	struct pci_dev *pci;
	int err;

	pci = pci_get_device(PCI_VENDOR_ID_MELLANOX, PCI_DEVICE_ID_CONNECTX_5, NULL);
	if (!pci)
		return -ENODEV;
	device_lock(&pci->dev);
	err = pci_get_drvdata(pci) ? show_qp(seq, pci_get_drvdata(pci)) : -ENODEV;
	device_unlock(&pci->dev);
	pci_dev_put(pci);
	return err;
}
DEFINE_SHOW_ATTRIBUTE(state);

static int __init mlx5_query_init(void)
{
	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_u32("qpn", 0600, folder, &qpn);
	debugfs_create_file("state", 0400, folder, NULL, &state_fops);
	return 0;
}

static void __exit mlx5_query_exit(void)
{
	debugfs_remove(folder);
}

module_init(mlx5_query_init);
module_exit(mlx5_query_exit);

MODULE_DESCRIPTION("QUERY_QP and QUERY_CQ from a shell, for testing the ConnectX model");
MODULE_LICENSE("GPL");
