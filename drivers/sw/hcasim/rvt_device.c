// SPDX-License-Identifier: GPL-2.0
/*
 * Registration with rdmavt. The port has a LID but no management datagrams, so
 * there is no CM: QPs are connected with ib_modify_qp().
 */
#include <linux/module.h>
#include <linux/random.h>
#include <rdma/ib_mad.h>

#include "rvt.h"

enum {
	PORT_LID = 1,
	/* hfi1 keeps these for TID RDMA; they size its ACK ring and send ring. */
	EXTRA_ACK_ENTRIES = 8,
	RESERVED_SENDS = 1,
	QP_HASH_BUCKETS = 256,
	LKEY_TABLE_BITS = 16,
	/* rdmavt wants a reserved range, and allocates below it. */
	RESERVED_QPN = 0x800000,
	MAX_CQE = 0x2ffff,
};

#define LINK_LOCAL_PREFIX 0xfe80000000000000ULL
#define CONNECTED (BIT(IB_QPT_RC) | BIT(IB_QPT_UC))
#define ATOMIC (RVT_OPERATION_ATOMIC | RVT_OPERATION_ATOMIC_SGE)

static const struct rvt_operation_params operations[RVT_OPERATION_MAX] = {
	[IB_WR_SEND] = { sizeof(struct ib_send_wr), CONNECTED },
	[IB_WR_SEND_WITH_IMM] = { sizeof(struct ib_send_wr), CONNECTED },
	[IB_WR_SEND_WITH_INV] = { sizeof(struct ib_send_wr), BIT(IB_QPT_RC) },
	[IB_WR_RDMA_WRITE] = { sizeof(struct ib_rdma_wr), CONNECTED },
	[IB_WR_RDMA_WRITE_WITH_IMM] = { sizeof(struct ib_rdma_wr), CONNECTED },
	[IB_WR_RDMA_READ] = {
		sizeof(struct ib_rdma_wr), BIT(IB_QPT_RC), RVT_OPERATION_ATOMIC
	},
	[IB_WR_ATOMIC_CMP_AND_SWP] = {
		sizeof(struct ib_atomic_wr), BIT(IB_QPT_RC), ATOMIC
	},
	[IB_WR_ATOMIC_FETCH_AND_ADD] = {
		sizeof(struct ib_atomic_wr), BIT(IB_QPT_RC), ATOMIC
	},
	[IB_WR_REG_MR] = {
		sizeof(struct ib_reg_wr), CONNECTED, RVT_OPERATION_LOCAL
	},
	[IB_WR_LOCAL_INV] = {
		sizeof(struct ib_send_wr), CONNECTED, RVT_OPERATION_LOCAL
	},
};

static const enum ib_wc_opcode wc_opcodes[RVT_OPERATION_MAX] = {
	[IB_WR_SEND] = IB_WC_SEND,
	[IB_WR_SEND_WITH_IMM] = IB_WC_SEND,
	[IB_WR_SEND_WITH_INV] = IB_WC_SEND,
	[IB_WR_RDMA_WRITE] = IB_WC_RDMA_WRITE,
	[IB_WR_RDMA_WRITE_WITH_IMM] = IB_WC_RDMA_WRITE,
	[IB_WR_RDMA_READ] = IB_WC_RDMA_READ,
	[IB_WR_ATOMIC_CMP_AND_SWP] = IB_WC_COMP_SWAP,
	[IB_WR_ATOMIC_FETCH_AND_ADD] = IB_WC_FETCH_ADD,
	[IB_WR_REG_MR] = IB_WC_REG_MR,
	[IB_WR_LOCAL_INV] = IB_WC_LOCAL_INV,
};

static struct pci_dev *get_pci_dev(struct rvt_dev_info *rdi)
{
	return &to_hcasim_rvt(&rdi->ibdev)->pci;
}

static int query_port_state(struct rvt_dev_info *rdi, u32 port,
			    struct ib_port_attr *attr)
{
	attr->lid = PORT_LID;
	attr->state = IB_PORT_ACTIVE;
	attr->phys_state = IB_PORT_PHYS_STATE_LINK_UP;
	attr->gid_tbl_len = 1;
	attr->active_width = IB_WIDTH_4X;
	attr->active_speed = IB_SPEED_EDR;
	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = IB_MTU_4096;
	return 0;
}

static int get_guid_be(struct rvt_dev_info *rdi, struct rvt_ibport *port,
		       int index, __be64 *guid)
{
	if (index)
		return -EINVAL;
	*guid = rdi->ibdev.node_guid;
	return 0;
}

static int get_pmtu_from_attr(struct rvt_dev_info *rdi, struct rvt_qp *qp,
			      struct ib_qp_attr *attr)
{
	return ib_mtu_enum_to_int(attr->path_mtu);
}

static u32 mtu_from_qp(struct rvt_dev_info *rdi, struct rvt_qp *qp, u32 pmtu)
{
	return pmtu;
}

static int mtu_to_path_mtu(u32 mtu)
{
	return ib_mtu_int_to_enum(mtu);
}

/* rdmavt insists on the next five, for which this hardware has no use. */
static int shut_down_port(struct rvt_dev_info *rdi, u32 port)
{
	return -EOPNOTSUPP;
}

static void cap_mask_chg(struct rvt_dev_info *rdi, u32 port)
{
}

static unsigned int free_all_qps(struct rvt_dev_info *rdi)
{
	return 0;
}

static int modify_device(struct ib_device *ibdev, int mask,
			 struct ib_device_modify *modify)
{
	return -EOPNOTSUPP;
}

static const struct attribute_group *port_groups[] = { NULL };

/* Without this, all completion handlers would run on one CPU. */
static int comp_vect_cpu_lookup(struct rvt_dev_info *rdi, int vector)
{
	return cpumask_local_spread(vector, NUMA_NO_NODE);
}

static const struct rvt_driver_provided port_functions = {
	.get_pci_dev = get_pci_dev,
	.query_port_state = query_port_state,
	.get_guid_be = get_guid_be,
	.get_pmtu_from_attr = get_pmtu_from_attr,
	.mtu_from_qp = mtu_from_qp,
	.mtu_to_path_mtu = mtu_to_path_mtu,
	.shut_down_port = shut_down_port,
	.cap_mask_chg = cap_mask_chg,
	.free_all_qps = free_all_qps,
	.comp_vect_cpu_lookup = comp_vect_cpu_lookup,
};

static const struct ib_device_ops hcasim_rvt_ops = {
	.owner = THIS_MODULE,
	.modify_device = modify_device,
	.port_groups = port_groups,
};

static void set_parameters(struct rvt_driver_params *params,
			   struct hcasim_adapter *adapter)
{
	hcasim_adapter_describe(adapter, &params->props);
	params->props.max_cqe = MAX_CQE;
	params->props.max_qp_rd_atom = HCASIM_RVT_MAX_READS;
	params->props.max_qp_init_rd_atom = HCASIM_RVT_MAX_READS;
	params->props.max_fast_reg_page_list_len = UINT_MAX;
	params->props.page_size_cap = PAGE_SIZE;
	params->props.atomic_cap = IB_ATOMIC_GLOB;
	params->props.max_pkeys = 1;

	params->lkey_table_size = LKEY_TABLE_BITS;
	params->qp_table_size = QP_HASH_BUCKETS;
	params->qpn_start = HCASIM_FIRST_QPN;
	params->qpn_inc = 1;
	params->qpn_res_start = RESERVED_QPN;
	params->qpn_res_end = RESERVED_QPN;
	params->nports = 1;
	params->npkeys = 1;
	params->node = first_online_node;
	params->psn_mask = HCASIM_PSN_MASK;
	params->psn_modify_mask = HCASIM_PSN_MASK;
	params->core_cap_flags = RDMA_CORE_CAP_PROT_IB;
	params->max_rdma_atomic = HCASIM_RVT_MAX_READS;
	params->extra_rdma_atomic = EXTRA_ACK_ENTRIES;
	params->reserved_operations = RESERVED_SENDS;
}

static void init_dev(struct hcasim_rvt_dev *dev, struct hcasim_adapter *adapter)
{
	struct rvt_dev_info *rdi = &dev->rdi;
	struct ib_device *ibdev = &rdi->ibdev;

	dev->settings = &adapter->settings;
	dev->pci.dev.init_name = KBUILD_MODNAME;
	dev->pkey = IB_DEFAULT_PKEY_FULL;
	dev->port.gid_prefix = cpu_to_be64(LINK_LOCAL_PREFIX);
	spin_lock_init(&dev->port.lock);
	rvt_init_port(rdi, &dev->port, 0, &dev->pkey);

	strscpy(ibdev->node_desc, "hcasim hfi1", sizeof(ibdev->node_desc));
	ibdev->node_guid = cpu_to_be64(get_random_u64());
	ibdev->phys_port_cnt = 1;
	ibdev->num_comp_vectors = num_online_cpus();
	ibdev->ops.driver_id = adapter->family->driver_id;
	ib_set_device_ops(ibdev, &hcasim_rvt_ops);

	set_parameters(&rdi->dparms, adapter);
	rdi->post_parms = operations;
	rdi->wc_opcode = wc_opcodes;
	rdi->driver_f = port_functions;
	hcasim_rvt_set_requester(&rdi->driver_f);
}

static struct ib_device *create_device(struct hcasim_adapter *adapter)
{
	struct rvt_dev_info *rdi;
	int err;

	rdi = rvt_alloc_device(sizeof(struct hcasim_rvt_dev), 1);
	if (!rdi)
		return ERR_PTR(-ENOMEM);
	init_dev(to_hcasim_rvt(&rdi->ibdev), adapter);

	err = dev_set_name(&rdi->ibdev.dev, "%s", hcasim_adapter_name(adapter)) ?:
	      rvt_register_device(rdi);
	if (err) {
		rvt_dealloc_device(rdi);
		return ERR_PTR(err);
	}
	return &rdi->ibdev;
}

static void destroy_device(struct ib_device *ibdev)
{
	rvt_unregister_device(ib_to_rvt(ibdev));
	rvt_dealloc_device(ib_to_rvt(ibdev));
}

static void resume_qp(struct rvt_qp *qp, u64 unused)
{
	ib_to_rvt(qp->ibqp.device)->driver_f.do_send(qp);
}

static void apply_settings(struct ib_device *ibdev)
{
	rvt_qp_iter(ib_to_rvt(ibdev), 0, resume_qp);
}

const struct hcasim_engine hcasim_rvt_engine = {
	.create = create_device,
	.destroy = destroy_device,
	.apply_settings = apply_settings,
};
EXPORT_SYMBOL_GPL(hcasim_rvt_engine);

MODULE_DESCRIPTION("hcasim's hfi1 family, on rdmavt");
MODULE_LICENSE("GPL");
