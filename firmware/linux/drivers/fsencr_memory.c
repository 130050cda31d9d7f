/* Persistent memory as the engine divides it: a page is a file's, and is reached with the DF bit, or it is ordinary.
 *
 * A stamp outlasts a power cut, an uncommitted allocation and a new file system, and the engine refuses ordinary writes
 * to a stamped page. So each page is reclaimed before the block device first writes it, whoever the writer is. */
#include "fsencr_private.h"

#include <asm/cacheflush.h>
#include <asm/errata_list.h>
#include <linux/bitmap.h>
#include <linux/dax.h>
#include <linux/io.h>
#include <linux/mutex.h>
#include <linux/pfn_t.h>

static struct {
    phys_addr_t base;
    unsigned long pages;
    struct dax_device *plain, *of_files;
    void* window;            /* all of it, with the DF bit */
    unsigned long* ordinary; /* a bit for each page that is known to be no file's */
} memory;
/* Keeps `ordinary` in step with the engine. A bit that is set may be read without it. */
static DEFINE_MUTEX(ownership_lock);

void fsencr_flush(unsigned long page, unsigned long count) {
    void* start = memory.window + PFN_PHYS(page);
    const size_t size = PFN_PHYS(count);
    ALT_CMO_OP(FLUSH, start, size, riscv_cbom_block_size);
}

int fsencr_stamp(u32 handle, unsigned long page, unsigned long count) {
    if (page > memory.pages || count > memory.pages - page)
        return -EIO;
    guard(mutex)(&ownership_lock);
    bitmap_clear(memory.ordinary, page, count);
    fsencr_flush(page, count);
    return fsencr_on_pages(FSENCR_STAMP, handle, page, count);
}

int fsencr_reclaim_pages(unsigned long page, unsigned long count) {
    const unsigned long limit = min(page + count, memory.pages);
    if (find_next_zero_bit(memory.ordinary, limit, page) >= limit)
        return 0;
    guard(mutex)(&ownership_lock);
    for (unsigned long end; (page = find_next_zero_bit(memory.ordinary, limit, page)) < limit; page = end) {
        end = find_next_bit(memory.ordinary, limit, page);
        fsencr_flush(page, end - page);
        const int error = fsencr_on_pages(FSENCR_RECLAIM, 0, page, end - page);
        if (error)
            return error;
        bitmap_set(memory.ordinary, page, end - page);
    }
    return 0;
}

int fsencr_reclaim(phys_addr_t address, size_t size) {
    if (!memory.ordinary || size == 0)
        return 0;
    const unsigned long first = PFN_DOWN(address - memory.base);
    const int error = fsencr_reclaim_pages(first, PFN_UP(address - memory.base + size) - first);
    /* A locked engine still serves ordinary pages, and itself refuses a write to any other. */
    return error == -EACCES ? 0 : error;
}

long fsencr_first_page(struct dax_device* dax) {
    pfn_t pfn;
    if (!dax || dax != memory.plain)
        return -EOPNOTSUPP;
    const int lock = dax_read_lock();
    const long found = dax_direct_access(dax, 0, 1, DAX_RECOVERY_WRITE, NULL, &pfn);
    dax_read_unlock(lock);
    return found < 0 ? found : PFN_DOWN(pfn_t_to_phys(pfn) - memory.base);
}

struct dax_device* fsencr_dax(void) {
    return memory.of_files;
}

/* The frame is given without its page descriptor. Whatever pinned the page would reach it without the DF bit, by the
 * kernel's linear map or by DMA, so get_user_pages must fail. */
static long direct_access(struct dax_device* dax, pgoff_t offset, long count, enum dax_access_mode mode, void** address,
                          pfn_t* pfn) {
    pfn_t plain;
    const long found = dax_direct_access(memory.plain, offset, count, DAX_ACCESS, NULL, &plain);
    if (found < 0)
        return found;
    if (address)
        *address = memory.window + (pfn_t_to_phys(plain) - memory.base);
    if (pfn)
        *pfn = __pfn_to_pfn_t(pfn_t_to_pfn(plain), PFN_DEV | PFN_SPECIAL | PFN_DAX_FILE);
    return found;
}

static int zero_page_range(struct dax_device* dax, pgoff_t offset, size_t count) {
    void* address;
    const long found = direct_access(dax, offset, count, DAX_ACCESS, &address, NULL);
    if (found < 0)
        return found;
    memset(address, 0, PFN_PHYS(found));
    dax_flush(dax, address, PFN_PHYS(found));
    return 0;
}

static const struct dax_operations operations = {.direct_access = direct_access, .zero_page_range = zero_page_range};

static int map_memory(phys_addr_t base, size_t size) {
    struct dax_device* of_files = alloc_dax(NULL, &operations);
    if (IS_ERR(of_files))
        return PTR_ERR(of_files);
    dax_write_cache(of_files, true);
    memory.of_files = of_files;
    memory.base = base;
    memory.pages = PFN_DOWN(size);
    memory.window = (void __force*)ioremap_prot(base | FSENCR_DAX_FILE, size, pgprot_val(PAGE_KERNEL));
    if (memory.window)
        memory.ordinary = kvcalloc(BITS_TO_LONGS(memory.pages), sizeof(long), GFP_KERNEL);
    return memory.ordinary ? 0 : -ENOMEM;
}

/* The device comes anew whenever its namespace changes mode, and the memory stays. */
int fsencr_attach(struct dax_device* dax, phys_addr_t base, size_t size) {
    if (!fsencr_has_engine())
        return 0;
    const int error = memory.ordinary ? 0 : map_memory(base, size);
    if (!error && base == memory.base)
        memory.plain = dax;
    return error;
}
