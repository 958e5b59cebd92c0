/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every file of the model uses. A QEMU process has one adapter, so its
 * state is static, and all of it runs under QEMU's big lock.
 */
#ifndef MACHINE_BASE_H
#define MACHINE_BASE_H

#include <qemu/osdep.h>
#include <qemu/bitops.h>
#include <qemu/bswap.h>
#include <qemu/error-report.h>
#include <qemu/queue.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

#define NSEC_PER_USEC 1000
#define NEVER (INT64_MAX / 2)	/* a time to which any other can be added */

#define at_load __attribute__((constructor))

#define die(...) (error_report("connectx: " __VA_ARGS__), _exit(1))

#endif /* MACHINE_BASE_H */
