// SPDX-License-Identifier: GPL-2.0
/*
 * Putting the wrappers between ib_core and a driver, and taking them out.
 * ib_device.ops is a writable copy for each device, read afresh at every call,
 * so both can be done under traffic.
 */
#include <linux/delay.h>

#include "datapath.h"
#include "object/grace.h"
#include "ops.h"
#include "track.h"
#include "verbs.h"

/*
 * Give the device @from's value for each op that @which has. ib_core tests
 * some ops for NULL, so one that the driver lacks stays missing.
 */
static void copy_ops(struct ib_dim_dev *dev, const struct ib_device_ops *which,
		     const struct ib_device_ops *from)
{
	void **slots = (void **)&dev->ibdev->ops;
	int i;

	for (i = 0; i < sizeof(*which) / sizeof(*slots); i++)
		if (((void *const *)which)[i] && slots[i])
			WRITE_ONCE(slots[i], ((void *const *)from)[i]);
}

/* Once nobody new can enter, the sum only falls, so it can be read piecemeal. */
static void wait_for_callers(struct ib_dim_dev *dev)
{
	int cpu, callers;

	ib_dim_wait_for_stragglers();
	for (;;) {
		callers = 0;
		for_each_possible_cpu(cpu)
			callers += READ_ONCE(*per_cpu_ptr(to_hdev(dev)->callers, cpu));
		if (!callers)
			break;
		fsleep(USEC_PER_MSEC);
	}
	/* Their last accesses to the records are done once they are seen out. */
	synchronize_rcu();
}

static void wrap(struct ib_dim_dev *dev, const struct ib_device_ops *wrappers)
{
	copy_ops(dev, wrappers, wrappers);
}

static void unwrap(struct ib_dim_dev *dev, const struct ib_device_ops *wrappers)
{
	copy_ops(dev, wrappers, &dev->driver);
}

void ib_dim_hook(struct ib_dim_dev *dev, struct ib_dim_switch position)
{
	to_hdev(dev)->taken_switch = position;
	/* A caller that finds a wrapper must find the device's record. */
	synchronize_rcu();
	wrap(dev, &ib_dim_destructor_wrappers);
	wrap(dev, &ib_dim_observer_wrappers);
	wrap(dev, &ib_dim_datapath_wrappers);
	/* What is created through a wrapper must be used and destroyed so. */
	synchronize_rcu();
	wrap(dev, &ib_dim_constructor_wrappers);

	ib_dim_switch_take(dev);
	ib_dim_track_start(dev);
}

/*
 * Consumers may still be running, and destroying their objects, throughout.
 *
 * While the wrappers are in place, a recorded object cannot go without
 * dev->lock. So that is the time to detach every CQ: each hold ends in a poll,
 * no new one can start, and the hardware and the kernel's DIM are put back.
 * The records leave the index then too, for once the wrappers are off an
 * address could be reused without our knowing. A wrapper may be asleep in a
 * modify_cq, so the CQs' records are freed only once all have returned.
 *
 * Return: how the adaptive-moderation switch stood.
 */
struct ib_dim_switch ib_dim_unhook(struct ib_dim_dev *dev)
{
	struct ib_dim_switch position;

	ib_dim_untrack_all(dev);
	position = ib_dim_switch_return(dev);

	unwrap(dev, &ib_dim_constructor_wrappers);
	unwrap(dev, &ib_dim_datapath_wrappers);
	unwrap(dev, &ib_dim_observer_wrappers);
	unwrap(dev, &ib_dim_destructor_wrappers);
	wait_for_callers(dev);

	ib_dim_track_stop(dev);
	return position;
}

int ib_dim_hook_init(struct ib_dim_hooked_dev *hdev)
{
	ib_dim_track_init(hdev);
	hdev->callers = alloc_percpu(int);
	return hdev->callers ? 0 : -ENOMEM;
}

void ib_dim_hook_free(struct ib_dim_hooked_dev *hdev)
{
	free_percpu(hdev->callers);
}
