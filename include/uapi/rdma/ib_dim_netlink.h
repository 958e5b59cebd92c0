/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * ib_dim's generic netlink family. Documentation/netlink.md has the rules.
 *
 * No message holds a structure, a pointer or a long, so 32-bit and 64-bit
 * programs see the same bytes.
 */
#ifndef _UAPI_RDMA_IB_DIM_NETLINK_H
#define _UAPI_RDMA_IB_DIM_NETLINK_H

#define IB_DIM_GENL_NAME	"ib_dim"
#define IB_DIM_GENL_VERSION	1
#define IB_DIM_GENL_EVENTS	"events"	/* the multicast group */

#define IB_DIM_DEV_NAME_BYTES	64		/* with the NUL */

#define IB_DIM_USECS_MAX	10000
#define IB_DIM_COUNT_MAX	65535
#define IB_DIM_STALL_MSECS_MIN	100
#define IB_DIM_STALL_MSECS_MAX	600000
#define IB_DIM_BUDGET_MAX	100
#define IB_DIM_BUDGET_BIAS	1

/**
 * enum ib_dim_policy - who decides how long completions may wait
 * @IB_DIM_POLICY_INHERIT: whatever the device is set to
 * @IB_DIM_POLICY_OFF: no moderation at all, not even the kernel's own DIM
 * @IB_DIM_POLICY_OBSERVE: count, and leave the CQ as it is without ib_dim
 * @IB_DIM_POLICY_FIXED: a constant period and count
 * @IB_DIM_POLICY_CLASSIC: the kernel's rdma_dim() algorithm
 * @IB_DIM_POLICY_ADAPTIVE: spend a latency budget to save CPU time, and hold for
 *	longer only while that raises throughput
 */
enum ib_dim_policy {
	IB_DIM_POLICY_INHERIT,
	IB_DIM_POLICY_OFF,
	IB_DIM_POLICY_OBSERVE,
	IB_DIM_POLICY_FIXED,
	IB_DIM_POLICY_CLASSIC,
	IB_DIM_POLICY_ADAPTIVE,
};

/**
 * enum ib_dim_actuator - what holds completions back
 * @IB_DIM_ACTUATOR_INHERIT: whatever the device is set to
 * @IB_DIM_ACTUATOR_AUTO: the adapter, if it and the policy allow
 * @IB_DIM_ACTUATOR_SOFTWARE: always a timer
 */
enum ib_dim_actuator {
	IB_DIM_ACTUATOR_INHERIT,
	IB_DIM_ACTUATOR_AUTO,
	IB_DIM_ACTUATOR_SOFTWARE,
};

/**
 * enum ib_dim_cmd - requests and notifications
 * @IB_DIM_CMD_UNSPEC: unused
 * @IB_DIM_CMD_DEV_GET: dump a row for each device; takes an optional DEV_NAME
 * @IB_DIM_CMD_CQ_GET: likewise, for each CQ
 * @IB_DIM_CMD_QP_GET: likewise, for each QP
 * @IB_DIM_CMD_EVENT_GET: likewise, for each event in the flight recorder
 * @IB_DIM_CMD_DEV_SET: takes DEV_NAME, any settings, and CHECK_ONLY
 * @IB_DIM_CMD_CQ_SET: takes DEV_NAME, CQN, any settings but STALL_MSECS, and
 *	CHECK_ONLY
 * @IB_DIM_CMD_DEV_RESET: zero the counters of a device and of its CQs; takes
 *	DEV_NAME and CHECK_ONLY
 * @IB_DIM_CMD_CQ_RESET: zero a CQ's counters; takes DEV_NAME, CQN and CHECK_ONLY
 * @IB_DIM_CMD_EVENT_NTF: the row of a QP that has just stalled or failed
 */
enum ib_dim_cmd {
	IB_DIM_CMD_UNSPEC,
	IB_DIM_CMD_DEV_GET,
	IB_DIM_CMD_CQ_GET,
	IB_DIM_CMD_QP_GET,
	IB_DIM_CMD_EVENT_GET,
	IB_DIM_CMD_DEV_SET,
	IB_DIM_CMD_CQ_SET,
	IB_DIM_CMD_DEV_RESET,
	IB_DIM_CMD_CQ_RESET,
	IB_DIM_CMD_EVENT_NTF,
};

/**
 * enum ib_dim_attr - a message's attributes
 * @IB_DIM_A_UNSPEC: unused
 * @IB_DIM_A_FIELD: nested &enum ib_dim_field_attr; a row is a series of these
 * @IB_DIM_A_DEV_NAME: string
 * @IB_DIM_A_CQN: u32
 * @IB_DIM_A_CHECK_ONLY: flag: answer as usual, but change nothing
 * @IB_DIM_A_POLICY: u32, &enum ib_dim_policy
 * @IB_DIM_A_MAX_USECS: u32, the longest hold, up to %IB_DIM_USECS_MAX
 * @IB_DIM_A_USECS: u32, the fixed policy's period, up to %IB_DIM_USECS_MAX
 * @IB_DIM_A_COUNT: u32, the fixed policy's count, up to %IB_DIM_COUNT_MAX
 * @IB_DIM_A_ACTUATOR: u32, &enum ib_dim_actuator
 * @IB_DIM_A_STALL_MSECS: u32, the time without progress that makes a stall
 * @IB_DIM_A_LATENCY_BUDGET: u32, a percentage up to %IB_DIM_BUDGET_MAX, plus
 *	%IB_DIM_BUDGET_BIAS so that none can be told from "inherit"
 *
 * POLICY and those after it are the settings. Zero makes one inherited again:
 * a CQ's from its device, and a device's from the module's parameter.
 */
enum ib_dim_attr {
	IB_DIM_A_UNSPEC,
	IB_DIM_A_FIELD,
	IB_DIM_A_DEV_NAME,
	IB_DIM_A_CQN,
	IB_DIM_A_CHECK_ONLY,
	IB_DIM_A_POLICY,
	IB_DIM_A_MAX_USECS,
	IB_DIM_A_USECS,
	IB_DIM_A_COUNT,
	IB_DIM_A_ACTUATOR,
	IB_DIM_A_STALL_MSECS,
	IB_DIM_A_LATENCY_BUDGET,
};

/**
 * enum ib_dim_field_attr - a key and its value, which is unknown if absent
 * @IB_DIM_FIELD_A_UNSPEC: unused
 * @IB_DIM_FIELD_A_PAD: to be skipped
 * @IB_DIM_FIELD_A_KEY: string
 * @IB_DIM_FIELD_A_NUMBER: u64
 * @IB_DIM_FIELD_A_TEXT: string of any bytes, not necessarily UTF-8
 */
enum ib_dim_field_attr {
	IB_DIM_FIELD_A_UNSPEC,
	IB_DIM_FIELD_A_PAD,
	IB_DIM_FIELD_A_KEY,
	IB_DIM_FIELD_A_NUMBER,
	IB_DIM_FIELD_A_TEXT,
};

#endif /* _UAPI_RDMA_IB_DIM_NETLINK_H */
