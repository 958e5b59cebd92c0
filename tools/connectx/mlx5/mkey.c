// SPDX-License-Identifier: GPL-2.0
/* Memory keys: physical ones and lists of pages, by command or by a UMR request. */
#include "mlx5/mkey.h"

#include "mlx5/object.h"

#define OCTOWORD_BYTES 16
#define MTT_FLAGS 0xff

/* mlx5dv.h has the others. */
#define UMR_FAIL_IF_FREE BIT(6)
#define MASK_PAGE_SIZE BIT(1)
#define MASK_PD BIT(7)
#define MASK_EN_RINVAL BIT(8)

struct mkey {
	struct region region;
	u32 max_pages;
};

static void mkey_free(void *object)
{
	struct mkey *mkey = object;

	g_free(mkey->region.pages);
	g_free(mkey);
}

/* Index 1 would make the key that ends a scatter list. */
static struct table mkeys = { .first = 2, .limit = BIT(24), .destroy = mkey_free };

struct region *mkey_find(u32 key)
{
	struct mkey *mkey = table_find(&mkeys, key >> 8);

	return mkey ? &mkey->region : NULL;
}

static void set_access(struct region *region, unsigned int access, bool masked, bool allowed)
{
	if (masked)
		region->access = (region->access & ~access) | (allowed ? access : 0);
}

static void apply_context(struct region *region, const u8 *mkc, u64 mask)
{
	if (mask & MLX5_WQE_UMR_CTRL_MKEY_MASK_LEN)
		region->length = GET(mkc, mkc, length64) ? UINT64_MAX : GET(mkc, mkc, len);
	if (mask & MASK_PAGE_SIZE)
		region->page_shift = GET(mkc, mkc, log_page_size);
	if (mask & MLX5_WQE_UMR_CTRL_MKEY_MASK_START_ADDR)
		region->start = GET(mkc, mkc, start_addr);
	if (mask & MASK_PD)
		region->pd = GET(mkc, mkc, pd);
	if (mask & MASK_EN_RINVAL)
		region->peer_may_invalidate = GET(mkc, mkc, en_rinval);
	if (mask & MLX5_WQE_UMR_CTRL_MKEY_MASK_MKEY)
		region->key = deposit32(region->key, 0, 8, GET(mkc, mkc, mkey_7_0));
	if (mask & MLX5_WQE_UMR_CTRL_MKEY_MASK_FREE)
		region->valid = !GET(mkc, mkc, free);

	set_access(region, IBV_ACCESS_LOCAL_WRITE,
		   mask & MLX5_WQE_UMR_CTRL_MKEY_MASK_ACCESS_LOCAL_WRITE, GET(mkc, mkc, lw));
	set_access(region, IBV_ACCESS_REMOTE_READ,
		   mask & MLX5_WQE_UMR_CTRL_MKEY_MASK_ACCESS_REMOTE_READ, GET(mkc, mkc, rr));
	set_access(region, IBV_ACCESS_REMOTE_WRITE,
		   mask & MLX5_WQE_UMR_CTRL_MKEY_MASK_ACCESS_REMOTE_WRITE, GET(mkc, mkc, rw));
	set_access(region, IBV_ACCESS_REMOTE_ATOMIC,
		   mask & MLX5_WQE_UMR_CTRL_MKEY_MASK_ACCESS_ATOMIC, GET(mkc, mkc, a));
}

/* Lists are padded, so what does not fit the key is left out. */
static void store_pages(struct mkey *mkey, u32 first, const u8 *mtts, u32 bytes)
{
	struct region *region = &mkey->region;
	u32 i, end = MIN(first + bytes / sizeof(u64), mkey->max_pages);

	if (end > region->nr_pages) {
		region->pages = g_renew(u64, region->pages, end);
		memset(region->pages + region->nr_pages, 0, (end - region->nr_pages) * sizeof(u64));
		region->nr_pages = end;
	}
	for (i = first; i < end; i++, mtts += sizeof(u64))
		region->pages[i] = ldq_be_p(mtts) & ~(u64)MTT_FLAGS;
}

/* @wqe has the control segment and the context inline, and then the list. */
enum ibv_wc_status mkey_run_umr(u32 pd, u32 key, const struct buffer *wqe)
{
	const struct mlx5_wqe_umr_ctrl_seg *control = (const void *)wqe->inline_data;
	u32 list_at = sizeof(*control) + SIZE(mkc), first = 0;
	u32 bytes = MIN(be16_to_cpu(control->klm_octowords) * OCTOWORD_BYTES, wqe->bytes - list_at);
	struct mkey *mkey = table_find(&mkeys, key >> 8);

	g_autofree u8 *mtts = g_malloc(bytes);

	if (!mkey || mkey->region.physical)
		return IBV_WC_MW_BIND_ERR;
	if (control->flags & (mkey->region.valid ? MLX5_WQE_UMR_CTRL_FLAG_CHECK_FREE :
						   UMR_FAIL_IF_FREE))
		return IBV_WC_MW_BIND_ERR;
	if (!buffer_copy(FROM_GUEST, pd, wqe, list_at, mtts, bytes))
		return IBV_WC_LOC_PROT_ERR;

	if (control->flags & MLX5_WQE_UMR_CTRL_FLAG_TRNSLATION_OFFSET)
		first = be16_to_cpu(control->translation_offset) * OCTOWORD_BYTES / sizeof(u64);
	store_pages(mkey, first, mtts, bytes);
	apply_context(&mkey->region, (const u8 *)(control + 1), be64_to_cpu(control->mkey_mask));
	return IBV_WC_SUCCESS;
}

static enum command_status create_mkey(const struct command *command)
{
	const u8 *mkc = AT(create_mkey_in, command->in, memory_key_mkey_entry);
	const u8 *mtts = AT(create_mkey_in, command->in, klm_pas_mtt);
	u32 mode = GET(mkc, mkc, access_mode_4_2) << 2 | GET(mkc, mkc, access_mode_1_0);
	struct mkey *mkey;
	u32 index;

	if (mode != MLX5_MKC_ACCESS_MODE_PA && mode != MLX5_MKC_ACCESS_MODE_MTT)
		return STATUS_BAD_PARAM_ERR;
	mkey = g_new0(struct mkey, 1);
	index = table_add(&mkeys, mkey);
	if (index) {
		mkey->max_pages = GET(mkc, mkc, translations_octword_size) * 2;
		mkey->region.key = index << 8;
		mkey->region.physical = mode == MLX5_MKC_ACCESS_MODE_PA;
		apply_context(&mkey->region, mkc, UINT64_MAX);
		store_pages(mkey, 0, mtts, MAX(command->in_end - mtts, 0));
	}
	return answer_with_number(command, index);
}

static enum command_status destroy_mkey(const struct command *command)
{
	return table_remove(&mkeys, GET(destroy_mkey_in, command->in, mkey_index));
}

ADD_COMMANDS(HANDLER(CREATE_MKEY, create_mkey),
	     HANDLER(DESTROY_MKEY, destroy_mkey));
