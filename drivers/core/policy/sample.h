/* SPDX-License-Identifier: GPL-2.0 */
/* What a policy sees, and what it answers. */
#ifndef IB_DIM_SAMPLE_H
#define IB_DIM_SAMPLE_H

#include <linux/types.h>

/* Running totals of a CQ. Only their differences mean anything to a policy. */
struct ib_dim_counters {
	u64 completions;
	u64 events;		/* raised by the adapter */
	u32 sends;		/* messages posted by QPs that receive here */
	u32 recvs;		/* messages received */
	u32 submitter_sleeps;	/* of the task that posted last */
	u32 out_of_turn;	/* messages that went the same way as their QP's last */
};

/* Taken when the poller has emptied the CQ. */
struct ib_dim_sample {
	u64 now_ns;
	struct ib_dim_counters totals;
	u32 held_ns;		/* the hold that this poll ended, or 0 */
	u32 idle_ns;		/* since the last sample, on the load's busiest CPU */
	u32 waiter_cycle_ns;	/* between a depth-1 job's posts, beside another job */
	u32 neighbours_run;	/* of another CQ that this CPU is holding, or 0 */
	bool submitter_is_proxy;	/* so its sleeping says nothing of the load */
};

struct ib_dim_decision {
	u32 hold_ns;		/* the period in force; 0 is no moderation */
	u32 count;		/* end it after so many completions; 0 is never */
	bool hold_now;		/* software: begin a hold, rather than arm */
	u32 run;		/* names a run of holds that gather; 0 is none */
	u32 quiet_completions;	/* arm without asking until so many have passed */
	u32 roused_completions;	/* or so many, on overlap or a neighbour's run */
};

#endif /* IB_DIM_SAMPLE_H */
