/* SPDX-License-Identifier: GPL-2.0 */
/* What a policy sees, and what it answers. */
#ifndef IB_DIM_POLICY_SAMPLE_H
#define IB_DIM_POLICY_SAMPLE_H

#include <linux/types.h>

/* Taken when the poller has emptied the CQ. Counts are running totals. */
struct ib_dim_sample {
	u64 now_ns;
	u64 completions;
	u32 sends;		/* messages posted by QPs that receive here */
	u32 recvs;
	u32 held_ns;		/* the hold that this poll ended, or 0 */
	u32 round_trip_ns;	/* the shortest of a busy QP, or 0 if unknown */
	bool filled;		/* that hold ended by its count */
	bool asks;		/* its QPs send requests, and do not answer them */
	bool follows_marks;	/* so the other end decides */
	bool has_waiter;	/* whom a gain in the total would not repay */
	bool urgent;		/* nothing may wait at all */
};

struct ib_dim_decision {
	u32 hold_ns;		/* the period in force; 0 is no moderation */
	u32 count;		/* end it after so many; 0 is never */
	u32 quiet_completions;	/* ask again only after so many */
	bool hold_now;		/* software: begin a hold, rather than arm */
	bool marks_few;		/* during it, mark one message in @count */
	bool may_listen;	/* otherwise arm for marked messages only */
};

#endif /* IB_DIM_POLICY_SAMPLE_H */
