#include "firmware/ssd/buffer/background.h"

#include "firmware/ssd/buffer/drain.h"
#include "firmware/ssd/buffer/scrub.h"
#include "firmware/ssd/kernel/activity.h"

/* Overdue pages go to the head of the list, and further writes leave them there. */
static void mark_overdue(struct slots* slots, uint64_t age) {
    const uint64_t now = read_time();
    for (struct buffered_page *page = list_first(&slots->by_use), *next; page; page = next) {
        next = list_next(page);
        if (!page->overdue && now - page->since >= age) {
            page->overdue = true;
            list_remove(&slots->by_use, page);
            list_prepend(&slots->by_use, page);
        }
    }
    drain_review();
}

void background_task(void* argument) {
    (void)argument;
    struct slots* slots = &this_shard()->slots;
    const uint64_t round = config.age_ticks / 4;
    for (uint64_t next_round = 0;;) {
        while (!drain_is_possible() || (slots->free == slots->count && !scrub_is_wanted()))
            wait_on(&this_shard()->for_work);
        if (read_time() >= next_round) {
            mark_overdue(slots, config.age_ticks - round);
            next_round = read_time() + round;
            scrub_lingering();
        }
        if (activity_is_idle()) {
            drain_while_idle();
            while (activity_is_idle() && drain_is_possible() && scrub_is_wanted())
                scrub_one();
        }
        sleep_until(least(next_round, activity_next_idle_check()));
    }
}

void background_wake(void) {
    wake_all(&this_shard()->for_work);
}

void buffer_command_begins(void) {
    activity_command_begins();
}

void buffer_command_ends(void) {
    activity_command_ends();
}
