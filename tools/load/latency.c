// SPDX-License-Identifier: GPL-2.0
/* A histogram of latencies, with buckets that widen as the values grow. */
#include "load.h"

static u32 bucket_of(u64 ns)
{
	u32 shift = max(fls64(ns) - LOAD_LATENCY_BITS - 1, 0);

	return (shift << LOAD_LATENCY_BITS) + (ns >> shift);
}

static u64 middle_of(u32 bucket)
{
	u32 shift = max(bucket >> LOAD_LATENCY_BITS, 1U) - 1;

	return ((u64)(bucket - (shift << LOAD_LATENCY_BITS)) << shift) +
	       BIT_ULL(shift) / 2;
}

void load_latency_add(struct load_latency *latency, u64 ns)
{
	latency->samples++;
	latency->max_ns = max(latency->max_ns, ns);
	latency->buckets[bucket_of(ns)]++;
}

u64 load_latency_at(const struct load_latency *latency, u32 parts_per_million)
{
	u64 rank = DIV_ROUND_UP_ULL(latency->samples * parts_per_million, 1000000);
	u32 bucket = 0;
	u64 seen;

	for (seen = latency->buckets[0]; seen < rank;)
		seen += latency->buckets[++bucket];
	return min(middle_of(bucket), latency->max_ns);
}
