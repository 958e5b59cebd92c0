/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A submitter, a poller and an interrupt may each run on a CPU of their own.
 * What each of them writes to a record is one structure, on a line to itself.
 */
#ifndef IB_DIM_OBJECT_CACHELINE_H
#define IB_DIM_OBJECT_CACHELINE_H

#include <linux/build_bug.h>
#include <linux/cache.h>

/* The layouts are made for lines of 64 bytes. */
#define IB_DIM_LINE_BYTES (SMP_CACHE_BYTES > 64 ? SMP_CACHE_BYTES : 64)

#define IB_DIM_ASSERT_ONE_LINE(type)					\
	static_assert(__alignof__(type) == SMP_CACHE_BYTES && sizeof(type) <= IB_DIM_LINE_BYTES)

#endif /* IB_DIM_OBJECT_CACHELINE_H */
