/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How Hermon (ConnectX-1 to -3) sizes its work queue entries. Arithmetic only,
 * so that the simulated adapter and a back end get the same answers.
 */
#ifndef HERMON_PROFILE_H
#define HERMON_PROFILE_H

#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/types.h>

enum {
	HERMON_SGE_BYTES = 16,
	/* The largest headers that a descriptor carries are those of QP1. */
	HERMON_QP1_HEADER_BYTES = 112,
	HERMON_RC_HEADER_BYTES = 64,
	/* The size field has six bits and counts SGEs. */
	HERMON_MAX_SQ_DESC_BYTES = 63 * HERMON_SGE_BYTES,
	HERMON_MAX_RQ_SGL = 32,
	HERMON_MAX_SRQ_SGL = HERMON_MAX_RQ_SGL - 1,
};

/* The descriptor that a profile's wqe_max_sgl calls for, on such a device. */
static inline u32 hermon_desc_bytes(u32 wqe_max_sgl, u32 max_desc_bytes)
{
	u32 bytes = HERMON_QP1_HEADER_BYTES + HERMON_SGE_BYTES * wqe_max_sgl;

	return min_t(u32, roundup_pow_of_two(bytes), max_desc_bytes);
}

/* The SGEs that such a descriptor holds: more or fewer than were asked for. */
static inline u32 hermon_real_max_sgl(u32 desc_bytes)
{
	if (desc_bytes < HERMON_QP1_HEADER_BYTES)
		return 0;
	return (desc_bytes - HERMON_QP1_HEADER_BYTES) / HERMON_SGE_BYTES;
}

/* The distance between the send WQEs of a kernel RC QP that asks for @sges. */
static inline u32 hermon_rc_stride_bytes(u32 sges)
{
	return roundup_pow_of_two(HERMON_RC_HEADER_BYTES +
				  HERMON_SGE_BYTES * max(sges, 1U));
}

/* Such a QP is given all that fit in its stride, up to the device's limit. */
static inline u32 hermon_rc_granted_sges(u32 sges, u32 max_send_sge)
{
	u32 bytes = min_t(u32, hermon_rc_stride_bytes(sges),
			  HERMON_MAX_SQ_DESC_BYTES);

	return min_t(u32, (bytes - HERMON_RC_HEADER_BYTES) / HERMON_SGE_BYTES,
		     max_send_sge);
}

#endif /* HERMON_PROFILE_H */
