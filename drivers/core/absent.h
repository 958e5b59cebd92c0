/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IB_DIM_ABSENT_H
#define IB_DIM_ABSENT_H

#include "hook/switch.h"
#include "policy/settings.h"

/* What an admin has chosen for a device. */
struct ib_dim_choices {
	struct ib_dim_settings settings;
	struct ib_dim_switch position;
};

void ib_dim_absent_remember(struct ib_device *ibdev, const struct ib_dim_choices *choices);
bool ib_dim_absent_recall(struct ib_device *ibdev, struct ib_dim_choices *choices);
void ib_dim_absent_forget_all(void);

#endif /* IB_DIM_ABSENT_H */
