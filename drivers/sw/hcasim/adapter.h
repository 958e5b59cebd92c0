/* SPDX-License-Identifier: GPL-2.0 */
/* An adapter as configfs describes it: its family, settings and faults. */
#ifndef HCASIM_ADAPTER_H
#define HCASIM_ADAPTER_H

#include <linux/configfs.h>
#include <linux/netdevice.h>
#include <rdma/ib_verbs.h>

#define HCASIM_NEVER U64_MAX
#define HCASIM_PSN_MASK GENMASK(23, 0)

/* What modify_cq does, and when the period that it sets starts to run. */
enum hcasim_moderation {
	HCASIM_MODERATION_NONE,
	HCASIM_MODERATION_FROM_EVENT,
	HCASIM_MODERATION_FROM_COMPLETION,
	HCASIM_MODERATION_UNSUPPORTED,
};

/* What arming does about completions that are already in the CQ. */
enum hcasim_arming {
	HCASIM_ARMING_EVENT,
	HCASIM_ARMING_REPORT,
	HCASIM_ARMING_COUNT,
	HCASIM_ARMING_REPORT_UNARMED,
	HCASIM_ARMING_REPORT_EVENT,
	HCASIM_ARMING_REPORT_LATCHED,
};

enum hcasim_event_context {
	HCASIM_CONTEXT_HARDIRQ,
	HCASIM_CONTEXT_TASKLET,
	HCASIM_CONTEXT_WORKQUEUE,
	HCASIM_CONTEXT_CQ_LOCK,
};

enum hcasim_family_id {
	HCASIM_GENERIC,
	HCASIM_CONNECTX,
	HCASIM_HERMON,
	HCASIM_NETEFFECT,
	HCASIM_HFI1,
	HCASIM_NR_FAMILIES
};

/* A fault that names a QP holds its number, or one of these. */
enum {
	HCASIM_NO_QP,
	HCASIM_ALL_QPS,
	HCASIM_FIRST_QPN,
	HCASIM_LAST_QPN = 0xffffff,
};

struct hcasim_faults {
	u32 stall;
	u32 withhold_flush;
	u32 starve_receives;
	u32 refuse_receives;
	u32 linger_msecs;
	/* These count down as the device acts on them. */
	u32 drop_interrupts;
	u32 fail_modify_cq;
	u32 fail_poll_cq;
	u32 fail_req_notify_cq;
};

/* Each field is a configfs attribute; Documentation/hcasim.md explains them. */
struct hcasim_settings {
	u32 family;
	u32 part_id;
	u32 moderation;
	u32 use_cq_dim;
	u32 arming;
	u32 event_context;
	u32 pre_destroy_cq;
	u32 log_num_qp;
	u32 log_num_cq;
	u32 log_num_srq;
	u32 wqe_max_sgl;
	u32 srq_max_sgl;
	u32 nes_drv_opt;
	u32 interrupt_mod_interval;

	/* The rest change under a running device, which uses READ_ONCE(). */
	u32 link_latency_ns;
	u32 link_rate_mbps;
	u32 modify_cq_usecs;
	u32 query_qp_usecs;
	u32 hide_path;
	u32 cq_count;
	u32 cq_usecs;
	struct hcasim_faults faults;
};

/* What tells one family from another, apart from its settings. */
struct hcasim_family {
	enum rdma_driver_id driver_id;
	u32 vendor_id;
	bool rdmavt;		/* hcasim_rvt makes the device */
	bool roce;		/* otherwise iWARP */
	bool one_vector;
	bool raw_packet;
	bool no_empty_events;	/* no event once every CQE has been polled */
	bool gsi_has_twin;	/* in whose name its sends complete */
	u16 max_cq_usecs;
	u32 max_qp_wr;
	/* Optional: refuse settings that the hardware could not have. */
	int (*check)(const char *name, const struct hcasim_settings *settings);
	/* Optional: the send SGEs that an RC QP gets when it asks for @sges. */
	u32 (*grant_sges)(u32 sges, u32 max_send_sge);
	struct hcasim_settings defaults;
};

extern const struct hcasim_family hcasim_families[HCASIM_NR_FAMILIES];
extern const char *const hcasim_family_names[HCASIM_NR_FAMILIES + 1];

struct hcasim_adapter;

/* What makes an adapter's RDMA device. All calls hold adapter->mutex. */
struct hcasim_engine {
	struct ib_device *(*create)(struct hcasim_adapter *adapter);
	void (*destroy)(struct ib_device *ibdev);
	void (*apply_settings)(struct ib_device *ibdev);
};

extern const struct hcasim_engine hcasim_own_engine, hcasim_rvt_engine;

struct hcasim_adapter {
	struct config_item item;
	struct mutex mutex;	/* changes to everything below */
	struct hcasim_settings settings;
	char netdev_name[IFNAMSIZ];
	/* These three are set while powered. */
	const struct hcasim_family *family;
	const struct hcasim_engine *engine;
	struct ib_device *ibdev;
	struct work_struct unplug_work;
	bool unplugged;		/* the netdev is leaving; set under RTNL */
};

static inline const char *hcasim_adapter_name(struct hcasim_adapter *adapter)
{
	return config_item_name(&adapter->item);
}

/* The GSI QP is spared, so that connections can still be made and ended. */
static inline bool hcasim_fault_names(const u32 *fault, struct ib_qp *qp)
{
	u32 victim = READ_ONCE(*fault);

	return unlikely(victim != HCASIM_NO_QP) && qp->qp_type != IB_QPT_GSI &&
	       (victim == HCASIM_ALL_QPS || victim == qp->qp_num);
}

/* Power off soon: the caller holds RTNL, which unregistering a device needs. */
static inline void hcasim_adapter_unplug(struct hcasim_adapter *adapter)
{
	WRITE_ONCE(adapter->unplugged, true);
	queue_work(system_long_wq, &adapter->unplug_work);
}

void hcasim_adapter_describe(const struct hcasim_adapter *adapter,
			     struct ib_device_attr *attr);
void hcasim_adapter_init(struct hcasim_adapter *adapter);
void hcasim_adapter_cleanup(struct hcasim_adapter *adapter);
int hcasim_adapter_power_on(struct hcasim_adapter *adapter);
void hcasim_adapter_power_off(struct hcasim_adapter *adapter);
void hcasim_adapter_apply(struct hcasim_adapter *adapter);
int hcasim_adapter_fire_unarmed(struct hcasim_adapter *adapter);

extern struct configfs_subsystem hcasim_subsystem;

#endif /* HCASIM_ADAPTER_H */
