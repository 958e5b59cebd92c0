// SPDX-License-Identifier: GPL-2.0
/* The fields that several kinds of row have in common. */
#include <linux/sched.h>

#include "fields.h"

static const char *const stat_keys[IB_DIM_NR_STATS] = {
	[IB_DIM_STAT_COMPLETIONS] = "completions",
	[IB_DIM_STAT_EVENTS] = "events",
	[IB_DIM_STAT_TIMER_POLLS] = "timer-polls",
	[IB_DIM_STAT_POST_POLLS] = "post-polls",
	[IB_DIM_STAT_HELD_USECS] = "held-usecs",
	[IB_DIM_STAT_LISTENS] = "listens",
	[IB_DIM_STAT_HW_COMMANDS] = "hw-commands",
	[IB_DIM_STAT_HW_FAILURES] = "hw-failures",
	[IB_DIM_STAT_RECOVERIES] = "recoveries",
};

void ib_dim_describe_stats(struct ib_dim_stats stats, struct ib_dim_row *row)
{
	int i;

	for (i = 0; i < IB_DIM_NR_STATS; i++)
		ib_dim_row_number(row, stat_keys[i], stats.of[i]);
}

void ib_dim_describe_settings(const struct ib_dim_settings *settings,
			      bool of_device, struct ib_dim_row *row)
{
	int id;

	for (id = 0; id < IB_DIM_NR_SETTINGS; id++) {
		const struct ib_dim_setting *setting = &ib_dim_setting_table[id];
		u32 value = ib_dim_setting_get(settings, setting);

		if (id == IB_DIM_SETTING_STALL_MSECS && !of_device)
			continue;
		if (setting->words)
			ib_dim_row_text(row, setting->key, setting->words[value]);
		else
			ib_dim_row_number(row, setting->key, value - setting->bias);
	}
}

/* The pid is as the reader's namespace knows it. */
void ib_dim_describe_process(struct rdma_restrack_entry *res,
			     struct ib_dim_row *row)
{
	pid_t pid = task_tgid_vnr(res->task);
	char comm[TASK_COMM_LEN];

	if (!pid) {
		ib_dim_row_unknown(row, "comm");
		ib_dim_row_unknown(row, "pid");
		return;
	}
	ib_dim_row_text(row, "comm", get_task_comm(comm, res->task));
	ib_dim_row_number(row, "pid", pid);
}
