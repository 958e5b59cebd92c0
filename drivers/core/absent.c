// SPDX-License-Identifier: GPL-2.0
/*
 * The settings of devices that may come back. To move a device to another
 * network namespace ib_core removes it from its clients and adds it again, and
 * nothing tells that removal from a final one.
 */
#include <linux/slab.h>

#include "absent.h"

struct absentee {
	struct list_head node;
	const struct ib_device *ibdev;	/* not followed, unless it proves to exist */
	u32 index;
	struct ib_dim_choices choices;
};

static DEFINE_MUTEX(absentees_lock);
static LIST_HEAD(absentees);

/* An address may be used again at once, but not an index. */
static int is_absentee(struct device *device, const void *data)
{
	const struct absentee *absentee = data;

	return device == &absentee->ibdev->dev && absentee->ibdev->index == absentee->index;
}

static void forget(struct absentee *absentee)
{
	list_del(&absentee->node);
	kfree(absentee);
}

static void forget_the_unregistered(const struct ib_device *any)
{
	struct absentee *absentee, *next;
	struct device *device;

	list_for_each_entry_safe(absentee, next, &absentees, node) {
		device = class_find_device(any->dev.class, NULL, absentee, is_absentee);
		if (device)
			put_device(device);
		else
			forget(absentee);
	}
}

void ib_dim_absent_remember(struct ib_device *ibdev, const struct ib_dim_choices *choices)
{
	/* Failing would undo a "policy off" unasked. */
	struct absentee *absentee = kmalloc(sizeof(*absentee), GFP_KERNEL | __GFP_NOFAIL);

	absentee->ibdev = ibdev;
	absentee->index = ibdev->index;
	absentee->choices = *choices;
	mutex_lock(&absentees_lock);
	forget_the_unregistered(ibdev);
	list_add(&absentee->node, &absentees);
	mutex_unlock(&absentees_lock);
}

/* Return: false if the device is new. */
bool ib_dim_absent_recall(struct ib_device *ibdev, struct ib_dim_choices *choices)
{
	struct absentee *absentee;
	bool found = false;

	mutex_lock(&absentees_lock);
	list_for_each_entry(absentee, &absentees, node) {
		found = is_absentee(&ibdev->dev, absentee);
		if (found) {
			*choices = absentee->choices;
			forget(absentee);
			break;
		}
	}
	mutex_unlock(&absentees_lock);
	return found;
}

/* Once no device can come or go. */
void ib_dim_absent_forget_all(void)
{
	struct absentee *absentee, *next;

	list_for_each_entry_safe(absentee, next, &absentees, node)
		forget(absentee);
}
