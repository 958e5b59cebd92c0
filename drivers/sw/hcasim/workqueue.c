// SPDX-License-Identifier: GPL-2.0
/* The module's two workqueues. */
#include "hcasim.h"

struct workqueue_struct *hcasim_workqueue;
struct workqueue_struct *hcasim_data_workqueue;

int hcasim_workqueues_create(void)
{
	/* Storage consumers wait for these queues while reclaiming memory. */
	const unsigned int flags = WQ_HIGHPRI | WQ_MEM_RECLAIM | WQ_PERCPU;

	hcasim_workqueue = alloc_workqueue("hcasim", flags, 0);
	if (!hcasim_workqueue)
		return -ENOMEM;
	hcasim_data_workqueue = alloc_workqueue("hcasim_data", flags, 0);
	if (!hcasim_data_workqueue) {
		destroy_workqueue(hcasim_workqueue);
		return -ENOMEM;
	}
	return 0;
}

void hcasim_workqueues_destroy(void)
{
	destroy_workqueue(hcasim_workqueue);
	destroy_workqueue(hcasim_data_workqueue);
}
