/* A program for PMDK's libpmemobj. Each transaction appends an entry to a list, and updates a total.
 *
 *     ledger POOL COUNT    appends so many entries, and prints each one's number once it is committed
 *     ledger POOL          checks the list against the total, and prints its length */
#include <err.h>
#include <inttypes.h>
#include <libpmemobj.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct entry {
    PMEMoid previous;
    uint64_t number;
    uint8_t text[200];
};

struct ledger {
    PMEMoid latest;
    uint64_t count, total;
};

static uint8_t letter_of(uint64_t number, size_t place) {
    return number * 31 + place;
}

/* Without a place to jump to, a step that fails has aborted the transaction, which its end then reports. */
static void append(PMEMobjpool* pool, struct ledger* ledger) {
    if (pmemobj_tx_begin(pool, NULL, TX_PARAM_NONE) != 0 || pmemobj_tx_add_range_direct(ledger, sizeof *ledger) != 0)
        err(1, "beginning a transaction");
    const PMEMoid place = pmemobj_tx_alloc(sizeof(struct entry), 1);
    struct entry* entry = pmemobj_direct(place);
    if (!entry)
        err(1, "allocating an entry");
    entry->previous = ledger->latest;
    entry->number = ++ledger->count;
    for (size_t at = 0; at < sizeof entry->text; ++at)
        entry->text[at] = letter_of(entry->number, at);
    ledger->latest = place;
    ledger->total += entry->number;
    pmemobj_tx_commit();
    if (pmemobj_tx_end() != 0)
        err(1, "committing");
}

static void check(const struct ledger* ledger) {
    uint64_t expected = ledger->count;
    for (const struct entry* entry = pmemobj_direct(ledger->latest); entry; entry = pmemobj_direct(entry->previous)) {
        if (entry->number != expected--)
            errx(1, "entry %" PRIu64 " is out of place", entry->number);
        for (size_t at = 0; at < sizeof entry->text; ++at)
            if (entry->text[at] != letter_of(entry->number, at))
                errx(1, "entry %" PRIu64 " is torn", entry->number);
    }
    if (expected != 0 || ledger->total != ledger->count * (ledger->count + 1) / 2)
        errx(1, "the list, the count and the total do not agree");
}

int main(int argc, char** argv) {
    if (argc < 2)
        errx(2, "usage: ledger POOL [COUNT]");
    PMEMobjpool* pool = access(argv[1], F_OK) == 0 ? pmemobj_open(argv[1], "ledger")
                                                   : pmemobj_create(argv[1], "ledger", PMEMOBJ_MIN_POOL, 0600);
    if (!pool)
        errx(1, "%s: %s", argv[1], pmemobj_errormsg());
    struct ledger* ledger = pmemobj_direct(pmemobj_root(pool, sizeof *ledger));
    for (long left = argc > 2 ? strtol(argv[2], NULL, 10) : 0; left > 0; --left) {
        append(pool, ledger);
        printf("committed %" PRIu64 "\n", ledger->count);
        fflush(stdout);
        usleep(100); /* So that the line is on its way before the next transaction */
    }
    check(ledger);
    printf("entries %" PRIu64 "\n", ledger->count);
    pmemobj_close(pool);
}
