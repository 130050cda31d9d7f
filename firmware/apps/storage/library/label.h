/* The drive's first page, which says whose data follow and holds a few fields about them. All that it holds lies in
 * one sector, so a cut leaves the old label or the new. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { LABEL_PAGES = 1 };

/* False if the label is missing, damaged or another owner's. */
bool label_read(const char* owner, void* fields, size_t size);

/* Makes all earlier writes durable, and then the label. */
void label_write(const char* owner, const void* fields, size_t size);

/* Durably, so that data which are about to be overwritten have no label. */
void label_erase(void);
