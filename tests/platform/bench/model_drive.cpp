#include "tests/platform/bench/model_drive.hpp"

namespace coffer::test {

void ModelDrive::step() {
    if (chance(150)) {
        in_flight_.clear();
        cache_ = medium_;
        scoreboard.power_cut();
    } else if (chance(10)) {
        const std::uint64_t sector = first_sector + random_.below(end_sector - first_sector);
        medium_[sector] = cache_[sector];
    } else if (in_flight_.empty() || (in_flight_.size() < 6 && chance(6))) {
        submit();
    } else if (const std::size_t index = random_.below(in_flight_.size());
               in_flight_[index].left.empty() || chance(40)) {
        complete(in_flight_[index], in_flight_[index].left.empty() && !chance(20));
        in_flight_.erase(in_flight_.begin() + static_cast<std::ptrdiff_t>(index));
    } else {
        advance(in_flight_[index]);
    }
}

void ModelDrive::submit() {
    using enum Kind;
    const Kind kind =
        std::array{Kind::read, Kind::read, Kind::read, write, write, write, trim, flush}[random_.below(8)];
    const std::uint64_t first = kind == flush ? first_sector : first_sector + random_.below(end_sector - first_sector);
    const std::uint64_t end = kind == flush ? end_sector : std::min(end_sector, first + 1 + random_.below(6));
    Command command{kind, first, {}, {}, !caches_ || (kind == write && chance(4))};
    for (std::uint64_t sector = first; sector < end; ++sector) {
        command.contents.push_back(kind == write && !chance(10) ? ++contents_made_ : 0);
        command.left.push_back(sector);
    }
    if (kind == write)
        command.write = scoreboard.begin_write(first, sectors_of(command.contents), 0);
    else if (kind == trim)
        command.write = scoreboard.begin_zeroing(first, end);
    else if (kind == flush)
        command.flush = scoreboard.begin_flush();
    else
        command.read = scoreboard.begin_read(first, end);
    in_flight_.push_back(std::move(command));
}

void ModelDrive::advance(Command& command) {
    std::swap(command.left.back(), command.left[random_.below(command.left.size())]);
    const std::uint64_t sector = command.left.back();
    command.left.pop_back();
    std::uint64_t& content = command.contents[sector - command.first];
    if (command.kind == Kind::read)
        content = cache_[sector];
    else if (command.write)
        cache_[sector] = content;
    if (command.kind == Kind::flush || (command.write && command.durable))
        medium_[sector] = cache_[sector];
}

void ModelDrive::complete(const Command& command, bool succeeded) {
    if (command.write) {
        scoreboard.end_write(command.write, succeeded, command.durable && (succeeded || !caches_));
    } else if (command.kind == Kind::read) {
        const auto verdict = scoreboard.end_read(command.read, succeeded ? sectors_of(command.contents) : Data{}, 0);
        read += succeeded ? command.contents.size() : 0;
        verified += verdict.verified;
        findings += verdict.wrong.has_value();
    } else if (succeeded) {
        scoreboard.end_flush(command.flush, first_sector, end_sector);
    }
}

} // namespace coffer::test
