// In what order the dies take their operations, and how long those last.
#include "models/ssd/flash.hpp"

namespace coffer::ssd {

/// An urgent read joins those that want the same NAND page, so that it is sensed once for them all.
void Flash::enqueue(Operation& operation, bool is_urgent) {
    Die& die = live_->dies[operation.place.die];
    if (!is_urgent)
        return die.in_order.push_back(&operation);
    const std::uint32_t size = geometry_.pages_per_nand_page(), nand_page = operation.page() / size;
    const auto last_alike = std::find_if(die.urgent.rbegin(), die.urgent.rend(),
                                         [&](const Operation* other) { return other->page() / size == nand_page; });
    const PageRegister& held = die.registers[operation.place.plane];
    const bool is_held = held.nand_page == nand_page && (held.unread >> operation.page() % size & 1) != 0;
    die.urgent.insert(last_alike != die.urgent.rend() ? last_alike.base()
                      : is_held                       ? die.urgent.begin()
                                                      : die.urgent.end(),
                      &operation);
}

void Flash::dispatch(unsigned die) {
    constexpr unsigned most_overtakings = 16; // So that reads cannot starve writes
    Die& own = live_->dies[die];
    if (own.is_taken) {
        const auto& change = own.change;
        if (change && !change->suspended_at && change->suspensions_left > 0 && !own.urgent.empty() &&
            change->ends - kit::now() > *suspend_time)
            spawn(suspend(die));
        return;
    }
    if (!own.urgent.empty() && (own.in_order.empty() || own.overtakings < most_overtakings) && start(die, own.urgent))
        own.overtakings += !own.in_order.empty();
    if (start(die, own.in_order))
        own.overtakings = 0;
}

bool Flash::start(unsigned die, Queue& queue) {
    const Die& own = live_->dies[die];
    if (own.reading != 0 && !*independent_reads)
        return false;
    const unsigned all = (1U << *geometry_.planes_per_die) - 1;
    Batch next; // Of each plane, if that is ready
    unsigned seen = 0;
    for (auto each = queue.begin(); each != queue.end() && (seen & all) != all; seen |= (*each++)->planes)
        if (((*each)->planes & seen) == 0 && (*each)->request.waiter)
            next.push_back(*each);
    if (next.empty() || (own.reading != 0 && !next.front()->is_read()))
        return false;

    if (*independent_reads && next.front()->is_read()) {
        const std::uint8_t before = own.reading;
        for (auto each = next.begin(); each != next.end() && (*each)->is_read(); ++each)
            if (((*each)->planes & own.reading) == 0)
                begin(die, queue, {*each});
        return own.reading != before;
    }
    next.erase(std::remove_if(next.begin() + 1, next.end(),
                              [&](const Operation* other) { return !goes_with(*other, *next.front()); }),
               next.end());
    begin(die, queue, next);
    return true;
}

/// The two kinds of read are one operation to the die.
bool Flash::goes_with(const Operation& operation, const Operation& leader) const {
    const bool is_alike =
        leader.is_read() ? operation.is_read() : operation.request.operation == leader.request.operation;
    return *multi_plane && is_alike &&
           (*geometry_.plane_rule == Geometry::PlaneRule::any_page ||
            operation.place.nand_page == leader.place.nand_page);
}

void Flash::begin(unsigned die, Queue& queue, const Batch& batch) {
    Die& own = live_->dies[die];
    if (own.reading == 0 && !own.is_taken)
        own.busy_since = kit::now();
    for (Operation* operation : batch)
        queue.erase(std::ranges::find(queue, operation));
    if (!batch.front()->is_read()) {
        own.is_taken = true;
        own.registers = {};
        return spawn(occupy(die, batch));
    }
    const std::uint32_t size = geometry_.pages_per_nand_page();
    for (Operation* operation : batch) {
        own.reading |= operation->planes;
        operation->is_in_register =
            fetch_from(own.registers[operation->place.plane], operation->page() / size, 1 << operation->page() % size);
    }
    spawn(read(die, batch));
}

/// False if the NAND page has to be sensed first.
bool Flash::fetch_from(PageRegister& held, std::uint32_t nand_page, std::uint8_t page) {
    const bool is_held = held.nand_page == nand_page && (held.unread & page) != 0;
    held = {nand_page, static_cast<std::uint8_t>((is_held ? held.unread : UINT8_MAX) & ~page)};
    return is_held;
}

void Flash::finish(const Operation& operation, Time time) {
    Request& request = operation.request;
    request.ended = std::max(request.ended, time);
    if (--request.pending == 0)
        scheduler().resume_at(request.ended, request.waiter);
}

/// Each job goes on when its own page has crossed the channel; the planes are busy until the last has.
kit::Task Flash::read(unsigned die, Batch batch) {
    constexpr std::size_t spare_transfer = sizeof(NandPage) - SSD_PAGE_SIZE;
    kit::Resource& channel = live_->channels[die % *geometry_.channels];
    kit::Cursor at = cursor();
    Time sensing{};
    std::uint8_t planes = 0;
    for (const Operation* operation : batch) {
        planes |= operation->planes;
        if (operation->is_in_register)
            continue;
        const Time own = *times.of(operation->place).read;
        sensing = std::max(sensing, own);
        show_on_die(*operation, "sense", at.now(), own);
        ageing.note_sensing(operation->place.block);
        ++sensings;
    }
    at.advance_to(at.now() + sensing);
    co_await at.sync();
    Time crossed{};
    for (Operation* operation : batch) {
        const bool with_data = operation->request.operation == SSD_FLASH_READ;
        const Time transfer = rate->duration_of(with_data ? sizeof(NandPage) : spare_transfer);
        for (std::uint64_t left = *read_retries; !sense(*operation) && left > 0; --left) {
            const Time again = *times.of(operation->place).read;
            ++retries; // The controller finds the errors only when the page has crossed.
            crossed = channel.book(at.now(), transfer);
            show_on_channel(*operation, "data out", crossed, transfer);
            show_on_die(*operation, "sense again", crossed, again);
            at.advance_to(crossed + again);
            co_await at.sync();
        }
        crossed = channel.book(at.now(), transfer);
        show_on_channel(*operation, "data out", crossed, transfer);
        finish(*operation, crossed);
        ++reads;
    }
    at.advance_to(crossed);
    co_await at.sync();

    Die& own = live_->dies[die];
    own.reading &= ~planes;
    if (own.reading == 0 && own.is_taken)
        co_return go_on_suspended(die);
    if (own.reading == 0)
        dies_busy += kit::now() - own.busy_since;
    dispatch(die);
}

kit::Task Flash::occupy(unsigned die, Batch batch) {
    kit::Cursor at = cursor();
    const ssd_flash_operation operation = batch.front()->request.operation;
    if (operation == SSD_FLASH_PROGRAM)
        co_await program(die, batch, at);
    else if (operation == SSD_FLASH_ERASE)
        co_await erase(die, batch, at);
    else if (operation == SSD_FLASH_MARK_BAD)
        co_await mark_bad(batch, at);
    else
        co_await seek(batch, at);
    for (const Operation* each : batch)
        finish(*each, at.now());
    co_await at.sync();
    Die& own = live_->dies[die];
    dies_busy += kit::now() - own.busy_since;
    own.is_taken = false;
    dispatch(die);
}

kit::Task Flash::program(unsigned die, const Batch& batch, kit::Cursor& at) {
    const Time each = rate->duration_of(geometry_.pages_per_program() * sizeof(NandPage));
    Time duration{};
    for (Operation* operation : batch) {
        if (Work& work = operation->request.work; work.ok() && !array_.may_program(operation->page()))
            work.status = SSD_JOB_INVALID;
        at.advance_to(live_->channels[die % *geometry_.channels].book(at.now(), each));
        show_on_channel(*operation, "data in", at.now(), each);
        duration = std::max(duration, *times.of(operation->place).program);
    }
    return change_cells(die, batch, duration, at);
}

kit::Task Flash::erase(unsigned die, const Batch& batch, kit::Cursor& at) {
    for (Operation* operation : batch)
        if (array_.is_marked_bad(operation->place.block))
            operation->request.work.status = SSD_JOB_BAD_BLOCK;
    return change_cells(die, batch, *erase_time, at);
}

/// A suspension puts the end off by a time that is not known beforehand, so the change goes on in further stretches.
kit::Task Flash::change_cells(unsigned die, const Batch& batch, Time duration, kit::Cursor& at) {
    const ssd_flash_operation operation = batch.front()->request.operation;
    const Time began = at.now();
    std::optional<CellChange>& change = live_->dies[die].change;
    if (*suspensions > 0)
        co_await at.sync();
    change = {began + duration, *suspensions};
    dispatch(die);
    const auto complete = [&] {
        if (change->suspended_at || kit::now() < change->ends)
            return;
        end_change(batch);
        change.reset();
    };
    const auto tear = [&] { tear_change(batch); };
    for (Time from = began; change; from = kit::now()) {
        const Time end = change->ends + (change->suspended_at ? kit::now() - *change->suspended_at : Time{});
        for (const Operation* each : batch)
            show_on_die(*each, operation_names[operation], from, end - from);
        kit::Change stretch{operation == SSD_FLASH_PROGRAM ? "flash program" : "flash erase", at.now(), end,
                            std::cref(complete), std::cref(tear)};
        co_await power().apply(std::move(stretch));
    }
}

kit::Task Flash::suspend(unsigned die) {
    live_->dies[die].change->suspended_at = kit::now();
    co_await cursor(kit::now() + *suspend_time).sync();
    go_on_suspended(die);
}

/// Each round of reads counts as a suspension, though only the first has to wait for the die.
void Flash::go_on_suspended(unsigned die) {
    Die& own = live_->dies[die];
    CellChange& change = *own.change;
    if (change.suspensions_left > 0 && start(die, own.urgent)) {
        --change.suspensions_left;
        ++suspended;
    } else {
        change.ends += kit::now() - *std::exchange(change.suspended_at, {});
    }
}

kit::Task Flash::mark_bad(const Batch& batch, kit::Cursor& at) {
    Time duration{};
    for (const Operation* operation : batch)
        duration = std::max(duration, array_.programs_to_mark(operation->place.block) * *times.first().program);
    for (const Operation* operation : batch)
        show_on_die(*operation, "mark bad", at.now(), duration);
    return power().apply({"bad-block mark", at.now(), at.now() + duration, [this, &batch] {
                              for (const Operation* operation : batch)
                                  array_.mark_bad(operation->place.block);
                              marked_bad += batch.size();
                          }});
}

/// One erase-verify takes as long as a read. They are charged in bulk, so that untouched flash costs no host time.
kit::Task Flash::seek(const Batch& batch, kit::Cursor& at) {
    const Time each = *times.first().read;
    std::uint32_t longest = 0;
    for (Operation* operation : batch) {
        const std::uint32_t first = operation->place.block;
        const std::uint32_t end = (geometry_.plane_of(first) + 1) * geometry_.blocks_per_plane();
        const std::uint32_t found = array_.next_used_block(first), checked = std::min(found + 1, end) - first;
        longest = std::max(longest, checked);
        show_on_die(*operation, "seek", at.now(), each * checked);
        if (found < end)
            operation->parts.front().job.page = found * geometry_.pages_per_block();
        else
            operation->request.work.status = SSD_JOB_BLANK;
    }
    co_await at.wait(each * longest);
}

void Flash::show_on_die(const Operation& operation, std::string_view what, Time begin, Time duration) const {
    if (context().tracing.numbers_flows)
        die_probes_[operation.place.die].span(begin, begin + duration, operation.flow(), what,
                                              kit::decimal("block", operation.place.block),
                                              kit::decimal("page", operation.page()));
}

void Flash::show_on_channel(const Operation& operation, std::string_view what, Time end, Time duration) const {
    if (context().tracing.numbers_flows)
        channel_probes_[operation.place.die % channel_probes_.size()].span(end - duration, end, operation.flow(), what,
                                                                           kit::decimal("page", operation.page()));
}

} // namespace coffer::ssd
