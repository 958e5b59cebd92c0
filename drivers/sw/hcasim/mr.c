// SPDX-License-Identifier: GPL-2.0
/* Memory regions, and copying between them with keys and bounds checked. */
#include <linux/sizes.h>

#include "hcasim.h"

#define KEY_INDEX_SHIFT 8
#define REMOTE_ACCESS (IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE)

/*
 * A consumer may change an MR only while it is invalid. One that breaks the
 * rule gets the wrong data, as from hardware, but never leads us outside pages[].
 */
struct hcasim_mr {
	struct ib_mr ibmr;
	struct ib_pd *pd;	/* ib_core sets its own only after we publish */
	u32 index;
	u32 valid_key;		/* 0 while invalid */
	int access;
	u64 iova, length;
	u32 page_shift;
	u32 nr_pages;
	u32 max_pages;		/* 0 in a DMA MR, which spans all memory */
	refcount_t refs;
	struct completion released;
	struct rcu_head rcu;
	u64 pages[];
};

static struct hcasim_mr *to_hcasim_mr(struct ib_mr *ibmr)
{
	return container_of(ibmr, struct hcasim_mr, ibmr);
}

static struct hcasim_mr *mr_get(struct ib_pd *pd, u32 key)
{
	struct hcasim_mr *mr;

	rcu_read_lock();
	mr = xa_load(&to_hcasim(pd->device)->mrs, key >> KEY_INDEX_SHIFT);
	if (mr && (mr->pd != pd || !refcount_inc_not_zero(&mr->refs)))
		mr = NULL;
	rcu_read_unlock();
	return mr;
}

static void mr_put(struct hcasim_mr *mr)
{
	if (mr && refcount_dec_and_test(&mr->refs))
		complete(&mr->released);
}

static void mr_validate(struct hcasim_mr *mr, u32 key, int access)
{
	mr->access = access;
	/* Pairs with mr_allows(), which must see the bounds that go with it. */
	smp_store_release(&mr->valid_key, key);
}

static bool mr_allows(struct hcasim_mr *mr, const struct ib_sge *sge, int access)
{
	/* Pairs with mr_validate(). */
	if (smp_load_acquire(&mr->valid_key) != sge->lkey || access & ~mr->access)
		return false;
	return !mr->max_pages ||
	       (sge->addr >= mr->iova && sge->length <= mr->length &&
		sge->addr - mr->iova <= mr->length - sge->length);
}

bool hcasim_mr_register(struct ib_pd *pd, u32 key, int access)
{
	struct hcasim_mr *mr = mr_get(pd, key);
	bool ok = mr && mr->nr_pages && !READ_ONCE(mr->valid_key);

	if (ok) {
		/* Consumers may move the iova after mapping, as NFS does. */
		mr->iova = mr->ibmr.iova;
		mr->length = mr->ibmr.length;
		mr_validate(mr, key, access);
	}
	mr_put(mr);
	return ok;
}

/* Invalidating an MR that is already invalid is allowed. */
bool hcasim_mr_invalidate(struct ib_pd *pd, u32 key)
{
	struct hcasim_mr *mr = mr_get(pd, key);
	bool ok = mr && mr->max_pages;

	if (ok) {
		u32 was = cmpxchg(&mr->valid_key, key, 0);

		ok = !was || was == key;
	}
	mr_put(mr);
	return ok;
}

void hcasim_cursor_close(struct hcasim_cursor *cursor)
{
	mr_put(cursor->mr);
	cursor->mr = NULL;
}

/* Move to the next SGE that is not empty. The caller knows that there is one. */
static bool cursor_next_sge(struct hcasim_cursor *cursor)
{
	const struct ib_sge *sge;

	do {
		sge = cursor->next_sge++;
	} while (!sge->length);

	hcasim_cursor_close(cursor);
	cursor->addr = sge->addr;
	cursor->left = sge->length;
	if (sge->lkey == HCASIM_DMA_LKEY)
		return !(cursor->access & REMOTE_ACCESS);
	cursor->mr = mr_get(cursor->pd, sge->lkey);
	return cursor->mr && mr_allows(cursor->mr, sge, cursor->access);
}

/* The memory at the cursor, with @len cut to what is contiguous there. */
static void *cursor_peek(struct hcasim_cursor *cursor, u32 *len)
{
	struct hcasim_mr *mr;
	u64 offset, in_page;
	u32 shift;

	if (!cursor->left && !cursor_next_sge(cursor))
		goto fault;
	*len = min(*len, cursor->left);
	mr = cursor->mr;
	if (!mr || !mr->max_pages)
		return (void *)(uintptr_t)cursor->addr;

	shift = READ_ONCE(mr->page_shift);
	offset = cursor->addr - round_down(mr->iova, BIT_ULL(shift));
	if (offset >> shift >= READ_ONCE(mr->nr_pages))
		goto fault;
	in_page = offset & (BIT_ULL(shift) - 1);
	*len = min_t(u64, *len, BIT_ULL(shift) - in_page);
	return (void *)(uintptr_t)(mr->pages[offset >> shift] + in_page);

fault:
	cursor->faulted = true;
	return NULL;
}

static void cursor_advance(struct hcasim_cursor *cursor, u32 len)
{
	cursor->addr += len;
	cursor->left -= len;
}

/* Both cursors must have @len bytes left. On failure, one is marked faulted. */
bool hcasim_copy(struct hcasim_cursor *to, struct hcasim_cursor *from, u32 len)
{
	while (len) {
		u32 chunk = len;
		void *source = cursor_peek(from, &chunk);
		void *target = source ? cursor_peek(to, &chunk) : NULL;

		if (!target)
			return false;
		memcpy(target, source, chunk);
		cursor_advance(from, chunk);
		cursor_advance(to, chunk);
		len -= chunk;
	}
	return true;
}

static struct hcasim_mr *mr_create(struct ib_pd *pd, u32 max_pages)
{
	struct hcasim_dev *dev = to_hcasim(pd->device);
	struct hcasim_mr *mr;
	int err;

	mr = kzalloc(struct_size(mr, pages, max_pages), GFP_KERNEL);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->pd = pd;
	mr->max_pages = max_pages;
	refcount_set(&mr->refs, 1);
	init_completion(&mr->released);

	err = xa_alloc_cyclic(&dev->mrs, &mr->index, mr,
			      XA_LIMIT(1, HCASIM_MAX_MR), &dev->next_mr_index,
			      GFP_KERNEL);
	if (err < 0) {
		kfree(mr);
		return ERR_PTR(err);
	}
	mr->ibmr.lkey = mr->index << KEY_INDEX_SHIFT;
	mr->ibmr.rkey = mr->ibmr.lkey;
	return mr;
}

static struct ib_mr *hcasim_get_dma_mr(struct ib_pd *pd, int access)
{
	struct hcasim_mr *mr = mr_create(pd, 0);

	if (IS_ERR(mr))
		return ERR_CAST(mr);
	mr_validate(mr, mr->ibmr.lkey, access);
	return &mr->ibmr;
}

static struct ib_mr *hcasim_alloc_mr(struct ib_pd *pd, enum ib_mr_type type,
				     u32 max_pages)
{
	struct hcasim_mr *mr;

	if (type != IB_MR_TYPE_MEM_REG)
		return ERR_PTR(-EOPNOTSUPP);
	if (!max_pages || max_pages > HCASIM_MAX_MR_PAGES)
		return ERR_PTR(-EINVAL);
	mr = mr_create(pd, max_pages);
	return IS_ERR(mr) ? ERR_CAST(mr) : &mr->ibmr;
}

/* There are no user verbs, but ib_core hides a device that lacks this op. */
static struct ib_mr *hcasim_reg_user_mr(struct ib_pd *pd, u64 start, u64 length,
					u64 iova, int access,
					COMPAT_REG_USER_MR_TAIL)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int add_page(struct ib_mr *ibmr, u64 addr)
{
	struct hcasim_mr *mr = to_hcasim_mr(ibmr);

	if (mr->nr_pages == mr->max_pages)
		return -ENOMEM;
	mr->pages[mr->nr_pages++] = addr;
	return 0;
}

static int hcasim_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg,
			    int nents, unsigned int *sg_offset)
{
	struct hcasim_mr *mr = to_hcasim_mr(ibmr);

	if (!is_power_of_2(ibmr->page_size) || ibmr->page_size < SZ_4K)
		return -EINVAL;
	mr->nr_pages = 0;
	mr->page_shift = ilog2(ibmr->page_size);
	return ib_sg_to_pages(ibmr, sg, nents, sg_offset, add_page);
}

static int hcasim_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct hcasim_mr *mr = to_hcasim_mr(ibmr);

	xa_erase(&to_hcasim(mr->pd->device)->mrs, mr->index);
	mr_put(mr);
	wait_for_completion(&mr->released);
	kfree_rcu(mr, rcu);
	return 0;
}

const struct ib_device_ops hcasim_mr_ops = {
	.get_dma_mr = hcasim_get_dma_mr,
	.alloc_mr = hcasim_alloc_mr,
	.reg_user_mr = hcasim_reg_user_mr,
	.map_mr_sg = hcasim_map_mr_sg,
	.dereg_mr = hcasim_dereg_mr,
};
