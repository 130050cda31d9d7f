/* Transactions on the volume's metadata, by a redo log. One is open at a time, under the kernel's lock, from the first
 * edit until the commit. Edits go to copies of lines in RAM, so one that is abandoned has changed nothing. */
#pragma once

#include <stddef.h>

/* Both take something that lies within one line. Once a line is edited, only these show what it now holds. */
#define EDIT(pointer) ((__typeof__(pointer))journal_edit(pointer))
#define VIEW(pointer) ((const __typeof__(*(pointer))*)journal_view(pointer))

enum { JOURNAL_MOST_LINES = 48 };

void* journal_edit(void* pointer);
const void* journal_view(const void* pointer);
void journal_write(void* to, const void* from, size_t size);

/* Durable on return. If a write fails on the way, the volume becomes read-only. */
void journal_commit(void);
void journal_abandon(void);

void journal_format(void);
void journal_recover(void);
