/* SPDX-License-Identifier: GPL-2.0 */
/* The link that all of a device's QPs share: full duplex, first come first sent. */
#ifndef HCASIM_LINK_H
#define HCASIM_LINK_H

#include <linux/atomic.h>
#include <linux/math64.h>

#include "adapter.h"

struct hcasim_link {
	/* When each direction will have sent all that it has been given. */
	atomic64_t idle_at_ns[2];
} ____cacheline_aligned_in_smp;

struct hcasim_trip {
	u64 arrives_at_ns;	/* the responder has the request */
	u64 answered_at_ns;	/* the requester has the response */
};

/*
 * Time a request with a payload of @len bytes, which for a read comes back.
 * rdma_cm makes the active side's QP first, so going by QP numbers sends all
 * initiators one way and all targets the other.
 */
static inline struct hcasim_trip
hcasim_link_cross(struct hcasim_link *link, const struct hcasim_settings *set,
		  u32 from_qpn, u32 to_qpn, bool read, u32 len, u64 now_ns)
{
	atomic64_t *direction = &link->idle_at_ns[(from_qpn > to_qpn) != read];
	u64 wire_ns = div_u64((u64)len * BITS_PER_BYTE * NSEC_PER_USEC,
			      READ_ONCE(set->link_rate_mbps));
	u64 latency_ns = READ_ONCE(set->link_latency_ns);
	s64 idle_at_ns = atomic64_read(direction);
	s64 sent_at_ns;

	do {
		sent_at_ns = max_t(s64, idle_at_ns, now_ns) + wire_ns;
	} while (!atomic64_try_cmpxchg(direction, &idle_at_ns, sent_at_ns));

	return (struct hcasim_trip) {
		.arrives_at_ns = (read ? now_ns : sent_at_ns) + latency_ns,
		.answered_at_ns = sent_at_ns + 2 * latency_ns,
	};
}

#endif /* HCASIM_LINK_H */
