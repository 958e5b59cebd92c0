/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a back end tells ib_dim about a family of adapters.
 * Documentation/backends.md has an example.
 *
 * A back end links to nothing in ib_dim, and has no init or exit function. It
 * publishes a description that ib_dim looks up, so either module can be loaded
 * or removed without the other. Nothing here is called from the data path.
 */
#ifndef IB_DIM_VENDOR_H
#define IB_DIM_VENDOR_H

#include <linux/module.h>
#include <linux/seq_file.h>
#include <rdma/ib_verbs.h>

/**
 * struct ib_dim_fields - Appends to the row that every view prints
 * @number: Add a number
 * @text: Add a copy of a string; NULL is shown as unknown
 *
 * Neither sleeps.
 */
struct ib_dim_fields {
	void (*number)(struct ib_dim_fields *out, const char *key, u64 number);
	void (*text)(struct ib_dim_fields *out, const char *key, const char *text);
};

/**
 * struct ib_dim_generation - A name for a range of PCI device ids
 * @first_id: The lowest vendor_part_id
 * @last_id: The highest
 * @name: One word
 */
struct ib_dim_generation {
	u16 first_id;
	u16 last_id;
	const char *name;
};

/**
 * struct ib_dim_vendor - A back end; only @name is required
 * @name: Shown as the device's "backend"
 * @generations: Ends with an empty entry; the first match is shown
 * @queries_transport: ib_query_qp() gives true PSNs and retry settings
 * @match: Whether to serve a device that has the right driver id. Anyone can
 *	borrow an id, so this is where to earn the right to cast.
 * @forbids_moderation: Asked once, on binding. True makes every CQ's policy off.
 * @describe_dev: Add to the device's row
 * @describe_qp: Add to a QP's row. attr is NULL if the QP could not be queried;
 *	its driver may then be destroying it, and only the structure that embeds
 *	the ib_qp is sure to be there, not what that points to.
 * @qp_file: The name of a debugfs file in the family's own format
 * @show_qp: Print a QP's line of @qp_file, as careful as if attr were NULL
 *
 * All may sleep, but none may create or destroy an RDMA object.
 */
struct ib_dim_vendor {
	const char *name;
	const struct ib_dim_generation *generations;
	bool queries_transport;
	bool (*match)(struct ib_device *ibdev);
	bool (*forbids_moderation)(struct ib_device *ibdev);
	void (*describe_dev)(struct ib_device *ibdev, struct ib_dim_fields *out);
	void (*describe_qp)(struct ib_qp *ibqp, const struct ib_qp_attr *attr,
			    struct ib_dim_fields *out);
	const char *qp_file;
	void (*show_qp)(struct ib_qp *ibqp, struct seq_file *seq);
};

/* No linker compares the two sides, so a change above needs a new "v1" below. */
#define IB_DIM_VENDOR_SYMBOL "ib_dim_vendor_v1_"
#define IB_DIM_VENDOR_ALIAS "ib-dim-driver-"

/**
 * MODULE_IB_DIM_VENDOR() - Register a back end for a driver's devices
 * @vendor: A struct ib_dim_vendor
 * @driver_id: An enum rdma_driver_id
 * @number: Its value, which the preprocessor cannot work out
 */
#define MODULE_IB_DIM_VENDOR(vendor, driver_id, number)			\
	static_assert((driver_id) == (number));				\
	MODULE_ALIAS(IB_DIM_VENDOR_ALIAS #number);			\
	extern const struct ib_dim_vendor *const ib_dim_vendor_v1_##number; \
	const struct ib_dim_vendor *const ib_dim_vendor_v1_##number = &(vendor); \
	EXPORT_SYMBOL_GPL(ib_dim_vendor_v1_##number)

#endif /* IB_DIM_VENDOR_H */
