/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that moderation keeps of a device, a CQ and a QP. Other layers
 * embed these structures, and use them only through functions.
 * object/device.h has the locking rules.
 */
#ifndef IB_DIM_MODERATE_STATE_H
#define IB_DIM_MODERATE_STATE_H

#include <linux/dim.h>
#include <linux/hrtimer.h>
#include <linux/workqueue.h>

#include "object/qp.h"
#include "policy/policy.h"

/* For how long a waiter, an urgent request or a QP's last message bears on a CQ. */
#define IB_DIM_RECENT_JIFFIES (HZ / 4)

enum ib_dim_stat {
	IB_DIM_STAT_COMPLETIONS,
	IB_DIM_STAT_EVENTS,
	IB_DIM_STAT_TIMER_POLLS,
	IB_DIM_STAT_POST_POLLS,
	IB_DIM_STAT_HELD_USECS,
	IB_DIM_STAT_LISTENS,
	IB_DIM_STAT_HW_COMMANDS,
	IB_DIM_STAT_HW_FAILURES,
	IB_DIM_STAT_RECOVERIES,
	IB_DIM_NR_STATS
};

struct ib_dim_stats {
	u64 of[IB_DIM_NR_STATS];
};

/* Under dev.lock. */
struct ib_dim_moderated_dev {
	struct ib_dim_dev dev;
	struct ib_dim_settings settings;
	bool switched_on;		/* use_cq_dim, as last acted on */
	struct ib_dim_stats retired;	/* of CQs since reset or destroyed */
};

enum ib_dim_release {
	IB_DIM_RELEASE_TIMER,
	IB_DIM_RELEASE_POST,	/* from the submit path, with no interrupt */
	IB_DIM_RELEASE_EARLY,	/* a QP stopped, or the settings changed */
	IB_DIM_NR_RELEASES
};

/* Under mcq->lock; the data path uses the first five as hints without it. */
struct ib_dim_hold {
	bool active;
	bool backstop;		/* the timer is running, though not for a hold */
	unsigned int cpu;	/* where it began, which is where events come */
	u32 posts_left;		/* that will end it, or 0 */
	u32 mark_every;		/* so many messages, until the next decision */
	bool filled;		/* the last hold had all its posts */
	bool strayed;		/* it ended on another CPU, and took the poller along */
	u32 unreported_ns;	/* the last hold, until the policy has heard of it */
	u64 began_ns;
	struct hrtimer timer;

	u64 releases[IB_DIM_NR_RELEASES];
	u64 total_ns;
	u64 longest_ns;
};

/* As modify_cq takes it; all zero is no moderation. */
struct ib_dim_hw_setting {
	u16 count;
	u16 usecs;
};

struct ib_dim_hardware {
	/* Under mcq->lock. */
	bool in_use;			/* as the policy's actuator */
	struct ib_dim_hw_setting wanted;
	unsigned long next_command_at;
	struct delayed_work work;

	struct mutex lock;		/* guards the rest */
	bool taken;			/* the kernel's DIM may not program it */
	bool known;			/* @programmed is true: no driver can be asked */
	bool dirty;			/* it holds a setting of ours */
	struct ib_dim_hw_setting programmed;
	struct ib_dim_hw_setting consumers;
	u64 commands;
	u64 failures;
};

/* What a CQ has done so far. While this stays the same, the CQ is silent. */
struct ib_dim_activity {
	u64 completions;
	u64 events;
};

enum ib_dim_probe_stage {
	IB_DIM_PROBE_NONE,
	IB_DIM_PROBE_RUNNING,
	IB_DIM_PROBE_DEAF,		/* an event was lost, and none has come since */
};

/* Under mcq->lock. probe.c has the idea. */
struct ib_dim_probe {
	u8 stage;			/* the poller reads this without the lock */
	u16 deaf_poll_usecs;
	u32 recoveries;
	unsigned long began_at;
	struct ib_dim_activity before;
};

/* Hints of the poller's, with no lock. listen.h has the idea. */
struct ib_dim_listen {
	bool active;
	u8 needless_events;	/* that brought no message, less those that did */
	int doubt_jiffies;
	unsigned long doubted_at;
	u32 events;		/* these two are the CQ's counts when it began */
	u32 recvs;
	u64 timer_wanted_ns;	/* for the next post to set, or 0 */
	u64 arms;
};

/* These three are the data path's, with no lock. Times that end in _at are jiffies. */
struct ib_dim_submitter_line {
	u32 sends;		/* messages posted by QPs that receive here */
	u32 turn_began;		/* that count, at @task's first */
	const struct task_struct *task;	/* the process that posted last; only compared */
	u32 round_trip_ns;
	u16 unmarked;		/* messages in a row */
	bool asks;
	unsigned long claim_ends_at;	/* on @round_trip_ns */
	unsigned long waiter_at;
	unsigned long urgent_at;
	unsigned long awaited_at;
} ____cacheline_aligned;

struct ib_dim_poller_line {
	u64 polls;
	u64 completions;
	u64 report_at;		/* the completion count that is next worth a sample */
	u32 recvs;
	u32 round;		/* of listening */
	u32 suspects;		/* QPs in it that have no trust */
	const struct ib_qp *last_speaker;	/* only a key */
	unsigned long stranger_at;
} ____cacheline_aligned;

struct ib_dim_interrupt_line {
	u64 events;
} ____cacheline_aligned;

struct ib_dim_moderated_cq {
	struct ib_dim_cq cq;
	struct ib_dim_submitter_line submitter;
	struct ib_dim_poller_line poller;
	struct ib_dim_interrupt_line interrupt;

	spinlock_t lock;	/* guards what follows; see object/device.h */
	bool attached;		/* a managed CQ with a QP; written under both locks */
	bool adaptive;		/* a hint for the data path: follow the flow, and mark */
	bool hide_kernel_dim;	/* at the poller's next arm */
	struct ib_dim_hold hold;
	struct ib_dim_listen listen;
	struct ib_dim_probe probe;
	struct ib_dim_settings settings;	/* in force; written under both locks */
	struct ib_dim_policy_state policy;
	struct ib_dim_decision decision;
	struct ib_dim_hardware hw;

	/* The rest is under dev->lock. */
	struct dim *kernel_dim;		/* ib_core's, or NULL; never changes */
	struct ib_dim_settings own;
	struct ib_dim_stats baseline;
};

IB_DIM_ASSERT_ONE_LINE(struct ib_dim_submitter_line);
IB_DIM_ASSERT_ONE_LINE(struct ib_dim_poller_line);
IB_DIM_ASSERT_ONE_LINE(struct ib_dim_interrupt_line);

/* A QP's messages, as its submitters and its poller see them. Hints, with no lock. */
struct ib_dim_sent_flow {
	u32 messages;
	unsigned long posted_at;
} ____cacheline_aligned;

struct ib_dim_received_flow {
	u32 answers;
	u32 timed_answer;	/* that count, once the timed request has its own */
	u64 timed_since_ns;	/* or 0 */
	u32 round_trip_ns;
	u32 cq_recvs;		/* these three as of its last message */
	u32 round;
	unsigned long received_at;
	u8 trust;
} ____cacheline_aligned;

struct ib_dim_moderated_qp {
	struct ib_dim_qp qp;
	struct ib_dim_sent_flow sent;
	struct ib_dim_received_flow received;
};

IB_DIM_ASSERT_ONE_LINE(struct ib_dim_sent_flow);
IB_DIM_ASSERT_ONE_LINE(struct ib_dim_received_flow);

/* Each of these takes NULL to NULL, since a record begins with object/'s part. */
static __always_inline struct ib_dim_moderated_dev *to_mdev(struct ib_dim_dev *dev)
{
	return container_of(dev, struct ib_dim_moderated_dev, dev);
}

static __always_inline struct ib_dim_moderated_cq *to_mcq(struct ib_dim_cq *cq)
{
	return container_of(cq, struct ib_dim_moderated_cq, cq);
}

static __always_inline struct ib_dim_moderated_qp *to_mqp(struct ib_dim_qp *qp)
{
	return container_of(qp, struct ib_dim_moderated_qp, qp);
}

/* With highres=off a timer waits for the next tick, whatever it was set for. */
static inline bool ib_dim_timers_are_precise(void)
{
	return hrtimer_resolution <= NSEC_PER_USEC;
}

static __always_inline bool ib_dim_is_recent(unsigned long at)
{
	return jiffies - at < IB_DIM_RECENT_JIFFIES;
}

/* From any context. Losing a race here only puts a sample off. */
static inline void ib_dim_sample_at(struct ib_dim_moderated_cq *mcq, u64 completions)
{
	WRITE_ONCE(mcq->poller.report_at, completions);
}

static __always_inline bool ib_dim_sample_is_due(const struct ib_dim_moderated_cq *mcq)
{
	return mcq->poller.completions >= READ_ONCE(mcq->poller.report_at);
}

#endif /* IB_DIM_MODERATE_STATE_H */
