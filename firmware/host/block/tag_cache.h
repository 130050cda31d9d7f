/* Pages of tags, of all volumes. Whoever changes one writes it before unpinning it, so any other may be replaced. */
#pragma once

#include "firmware/host/block/format.h"
#include "firmware/host/block/io.h"

enum { TAG_CACHE_PAGES = 512 };

struct tag_page;

/* Finds the page that begins at a sector of the namespace, or starts to read it. */
struct tag_page* tags_pin(const struct volume* volume, uint64_t place);
void tags_unpin(struct tag_page* page);
/* Waits until it has been read. */
enum nvme_status tags_await(struct tag_page* page);

const struct tag* tags_get(const struct tag_page* page, uint64_t sector);
void tags_set(struct tag_page* page, uint64_t sector, const struct tag* tag);
/* Starts to write the page, if it has changed. */
void tags_write(struct io_group* group, struct tag_page* page);

/* Drops the pages that begin in a range of the namespace. None of them may be pinned. */
void tags_forget(const struct volume* volume, uint64_t first, uint64_t end);
