// SPDX-License-Identifier: GPL-2.0
/* The RDMA device, its one port, and the netdev that gives it an address. */
#include <linux/debugfs.h>
#include <linux/if_arp.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <net/addrconf.h>
#include <rdma/ib_mad.h>

#include "hcasim.h"

#define ROCE_GID_TABLE_LEN 32

struct hcasim_pd {
	struct ib_pd ibpd;
};

static int hcasim_query_device(struct ib_device *ibdev,
			       struct ib_device_attr *attr,
			       struct ib_udata *udata)
{
	struct hcasim_dev *dev = to_hcasim(ibdev);

	hcasim_adapter_describe(dev->adapter, attr);
	attr->sys_image_guid = ibdev->node_guid;
	attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
	attr->page_size_cap = ~(u64)(SZ_4K - 1);
	attr->max_cqe = HCASIM_MAX_CQE;
	attr->max_mr = HCASIM_MAX_MR;
	attr->max_qp_rd_atom = HCASIM_MAX_READS;
	attr->max_qp_init_rd_atom = HCASIM_MAX_READS;
	attr->max_res_rd_atom = HCASIM_MAX_READS * attr->max_qp;
	attr->max_fast_reg_page_list_len = HCASIM_MAX_MR_PAGES;
	if (dev->family->roce) {
		attr->max_ah = INT_MAX;
		attr->max_pkeys = 1;
	}
	return 0;
}

static int hcasim_query_port(struct ib_device *ibdev, u32 port,
			     struct ib_port_attr *attr)
{
	struct hcasim_dev *dev = to_hcasim(ibdev);
	bool up = hcasim_dev_link_is_up(dev);
	bool roce = dev->family->roce;

	attr->state = up ? IB_PORT_ACTIVE : IB_PORT_DOWN;
	attr->phys_state = up ? IB_PORT_PHYS_STATE_LINK_UP :
				IB_PORT_PHYS_STATE_DISABLED;
	attr->port_cap_flags = IB_PORT_CM_SUP;
	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = ib_mtu_int_to_enum(READ_ONCE(dev->netdev->mtu));
	attr->max_msg_sz = HCASIM_MAX_MESSAGE_BYTES;
	attr->active_width = IB_WIDTH_4X;
	attr->active_speed = IB_SPEED_EDR;
	attr->gid_tbl_len = roce ? ROCE_GID_TABLE_LEN : 1;
	attr->pkey_tbl_len = roce;
	attr->ip_gids = roce;
	return 0;
}

static int hcasim_get_port_immutable(struct ib_device *ibdev, u32 port,
				     struct ib_port_immutable *immutable)
{
	struct ib_port_attr attr;

	hcasim_query_port(ibdev, port, &attr);
	immutable->gid_tbl_len = attr.gid_tbl_len;
	immutable->pkey_tbl_len = attr.pkey_tbl_len;
	if (to_hcasim(ibdev)->family->roce) {
		immutable->core_cap_flags = RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP;
		immutable->max_mad_size = IB_MGMT_MAD_SIZE;
	} else {
		immutable->core_cap_flags = RDMA_CORE_PORT_IWARP;
	}
	return 0;
}

static enum rdma_link_layer hcasim_get_link_layer(struct ib_device *ibdev,
						  u32 port)
{
	return IB_LINK_LAYER_ETHERNET;
}

/* A PD has no state: keys are checked against its address. */
static int hcasim_alloc_or_free_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

/* ib_core moves a device between network namespaces only if it has this. */
static void hcasim_disassociate_ucontext(struct ib_ucontext *context)
{
}

static const struct ib_device_ops hcasim_dev_ops = {
	.owner = THIS_MODULE,
	.disassociate_ucontext = hcasim_disassociate_ucontext,
	.query_device = hcasim_query_device,
	.query_port = hcasim_query_port,
	.get_port_immutable = hcasim_get_port_immutable,
	.get_link_layer = hcasim_get_link_layer,
	.alloc_pd = hcasim_alloc_or_free_pd,
	.dealloc_pd = hcasim_alloc_or_free_pd,
	INIT_RDMA_OBJ_SIZE(ib_pd, hcasim_pd, ibpd),
};

static void apply_settings(struct ib_device *ibdev)
{
	struct hcasim_dev *dev = to_hcasim(ibdev);
	struct hcasim_qp *qp;
	struct hcasim_cq *cq;
	unsigned long qpn;

	mutex_lock(&dev->mutex);
	list_for_each_entry(cq, &dev->cqs, entry) {
		spin_lock_irq(&cq->lock);
		hcasim_event_schedule(cq);
		spin_unlock_irq(&cq->lock);
	}
	xa_for_each(&dev->qps, qpn, qp) {
		hcasim_send_resume(qp);
		hcasim_recv_flush(qp);
		cond_resched();
	}
	mutex_unlock(&dev->mutex);
}

static void report_port(struct hcasim_dev *dev, enum ib_event_type type)
{
	struct ib_event event = {
		.device = &dev->ibdev,
		.element.port_num = HCASIM_PORT,
		.event = type,
	};

	ib_dispatch_event(&event);
}

static void break_connections(struct hcasim_dev *dev)
{
	struct hcasim_qp *qp;
	unsigned long qpn;

	mutex_lock(&dev->mutex);
	xa_for_each(&dev->qps, qpn, qp) {
		if (qp->ibqp.qp_type == IB_QPT_RC && (qp->dest_qpn || qp->cm_id))
			hcasim_qp_abort(qp, IB_EVENT_QP_FATAL);
	}
	mutex_unlock(&dev->mutex);
}

static int netdev_event(struct notifier_block *notifier, unsigned long event,
			void *info)
{
	struct hcasim_dev *dev =
		container_of(notifier, struct hcasim_dev, netdev_notifier);

	/* Adding or removing a notifier replays events that did not happen. */
	if (netdev_notifier_info_to_dev(info) != dev->netdev ||
	    !READ_ONCE(dev->watching_netdev))
		return NOTIFY_DONE;

	switch (event) {
	case NETDEV_UP:
		report_port(dev, IB_EVENT_PORT_ACTIVE);
		break;
	case NETDEV_DOWN:
		report_port(dev, IB_EVENT_PORT_ERR);
		break_connections(dev);
		break;
	case NETDEV_UNREGISTER:
		hcasim_adapter_unplug(dev->adapter);
		break;
	}
	return NOTIFY_OK;
}

static int watch_netdev(struct hcasim_dev *dev)
{
	int err;

	dev->netdev_notifier.notifier_call = netdev_event;
	err = register_netdevice_notifier(&dev->netdev_notifier);
	if (err)
		return err;

	rtnl_lock();
	WRITE_ONCE(dev->watching_netdev, true);
	if (dev->netdev->reg_state != NETREG_REGISTERED)
		hcasim_adapter_unplug(dev->adapter);
	rtnl_unlock();
	return 0;
}

static struct net_device *get_netdev(struct hcasim_adapter *adapter)
{
	struct net_device *netdev;

	netdev = dev_get_by_name(&init_net, adapter->netdev_name);
	if (netdev && netdev->type == ARPHRD_ETHER)
		return netdev;

	pr_err("%s: netdev must name an Ethernet interface, and '%s' does not\n",
	       hcasim_adapter_name(adapter), adapter->netdev_name);
	dev_put(netdev);
	return NULL;
}

static void init_dev(struct hcasim_dev *dev, struct hcasim_adapter *adapter)
{
	struct ib_device *ibdev = &dev->ibdev;

	dev->adapter = adapter;
	dev->settings = &adapter->settings;
	dev->family = adapter->family;
	mutex_init(&dev->mutex);
	xa_init_flags(&dev->mrs, XA_FLAGS_ALLOC1);
	xa_init_flags(&dev->qps, XA_FLAGS_ALLOC);
	INIT_LIST_HEAD(&dev->cqs);
	hcasim_throttle_init(&dev->throttle, dev->settings);

	snprintf(ibdev->node_desc, sizeof(ibdev->node_desc), "hcasim %s",
		 hcasim_family_names[adapter->settings.family]);
	addrconf_addr_eui48((u8 *)&ibdev->node_guid, dev->netdev->dev_addr);
	ibdev->phys_port_cnt = 1;
	ibdev->num_comp_vectors = dev->family->one_vector ? 1 : num_online_cpus();
	ibdev->local_dma_lkey = HCASIM_DMA_LKEY;
	ibdev->use_cq_dim = adapter->settings.use_cq_dim;
	ibdev->ops.driver_id = dev->family->driver_id;

	ib_set_device_ops(ibdev, &hcasim_dev_ops);
	ib_set_device_ops(ibdev, &hcasim_mr_ops);
	ib_set_device_ops(ibdev, &hcasim_qp_ops);
	ib_set_device_ops(ibdev, &hcasim_recv_ops);
	hcasim_cq_set_ops(dev);
	if (dev->family->raw_packet)
		ib_set_device_ops(ibdev, &hcasim_raw_ops);
	if (dev->family->roce)
		hcasim_roce_init(dev);
	else
		hcasim_iw_init(dev);
}

static void free_dev(struct hcasim_dev *dev)
{
	struct net_device *netdev = dev->netdev;

	if (!dev->family->roce)
		cancel_delayed_work_sync(&dev->iw_timeout_work);
	xa_destroy(&dev->qps);
	xa_destroy(&dev->mrs);
	ib_dealloc_device(&dev->ibdev);
	dev_put(netdev);
}

static struct ib_device *create_device(struct hcasim_adapter *adapter)
{
	struct net_device *netdev = get_netdev(adapter);
	struct hcasim_dev *dev;
	int err;

	if (!netdev)
		return ERR_PTR(-ENODEV);
	dev = ib_alloc_device(hcasim_dev, ibdev);
	if (!dev) {
		dev_put(netdev);
		return ERR_PTR(-ENOMEM);
	}
	dev->netdev = netdev;
	init_dev(dev, adapter);

	err = ib_device_set_netdev(&dev->ibdev, netdev, HCASIM_PORT);
	if (err)
		goto err_free;
	/* With no DMA device, the addresses in SGEs are kernel pointers. */
	err = ib_register_device(&dev->ibdev, hcasim_adapter_name(adapter), NULL);
	if (err)
		goto err_free;
	err = watch_netdev(dev);
	if (err)
		goto err_unregister;
	hcasim_debugfs_add(dev);
	return &dev->ibdev;

err_unregister:
	ib_unregister_device(&dev->ibdev);
err_free:
	free_dev(dev);
	return ERR_PTR(err);
}

static void destroy_device(struct ib_device *ibdev)
{
	struct hcasim_dev *dev = to_hcasim(ibdev);

	WRITE_ONCE(dev->watching_netdev, false);
	unregister_netdevice_notifier(&dev->netdev_notifier);
	ib_unregister_device(&dev->ibdev);
	debugfs_remove(dev->debugfs);
	free_dev(dev);
}

const struct hcasim_engine hcasim_own_engine = {
	.create = create_device,
	.destroy = destroy_device,
	.apply_settings = apply_settings,
};
