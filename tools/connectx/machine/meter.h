/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MACHINE_METER_H
#define MACHINE_METER_H

void meter_count_message(void);

#endif /* MACHINE_METER_H */
