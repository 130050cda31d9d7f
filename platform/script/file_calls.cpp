#include "platform/bench/bench.hpp"
#include "platform/script/script.hpp"

#include <cstring>

namespace coffer::script {
namespace {

using Fields = std::optional<Table>;
using Text = const std::string&;

/// Of one call to the server, so that the watchdog sees progress.
constexpr std::uint64_t longest_piece = 4 << 20;
/// A longer one is first cut to the file's size, as the room for it in the host's memory costs time even if unused.
constexpr std::uint64_t longest_blind_read = 16 << 10;
constexpr std::uint32_t private_file = 0600, private_directory = 0700;

std::uint32_t mode_from(const Value& value) {
    const std::string digits = value.is_string() ? value.as<std::string>("") : "";
    if (digits.empty() || digits.size() > 4 || digits.find_first_not_of("01234567") != std::string::npos)
        throw kit::InputError("a mode is a string of octal digits, such as \"644\", not {}", value.describe());
    return std::stoul(digits, nullptr, 8);
}

void require_short(std::uint64_t size) {
    if (size > workload::max_transfer.count)
        throw kit::InputError("{} bytes are more than {}; take less at a time", size,
                              kit::to_text(workload::max_transfer));
}

/// A path or an open file, and who calls on it.
class Subject {
public:
    Subject(Script& script, Text path, Options& options, std::uint32_t usual_mode = private_file)
        : kernel_(*script.bench_with({.persistent_memory = true}).kernel) {
        bench::put_text(call.path, path, "a path");
        call.user = options.get<std::uint32_t>("user", ORDINARY_USER);
        call.group = options.get<std::uint32_t>("group", call.user);
        const auto mode = options.get<Value>("mode");
        call.mode = mode.is_nil() ? usual_mode : mode_from(mode);
        options.finish();
    }
    Subject(Script& script, Text path, Options&& options, std::uint32_t usual_mode = private_file)
        : Subject(script, path, options, usual_mode) {}

    server_call call{.descriptor = -1};

    Subject& with_key(Text passphrase, std::uint32_t flags) {
        kernel_.present(passphrase);
        call.flags = flags;
        return *this;
    }
    Subject& with_other(Text text, std::string_view what) {
        bench::put_text(call.other, text, what);
        return *this;
    }

    bench::Kernel::Reply ask(server_operation operation, std::uint64_t offset = 0, std::uint64_t size = 0,
                             ByteView data = {}, std::size_t room = 0) {
        if (opened_in_ && (call.descriptor < 0 || opened_in_ != kernel_.life()))
            throw kit::Failure("{}: {}; open it again", call.path,
                               call.descriptor < 0 ? "it is closed" : "the power was cut since it was opened");
        call.operation = operation;
        call.offset = offset;
        call.size = size;
        server_call asked = call;
        if (operation == SERVE_CLOSE) // Even if that fails.
            call.descriptor = -1;
        return kernel_.call(asked, data, room);
    }

    template <typename Answer>
    Answer ask_for(server_operation operation, std::uint64_t offset = 0) {
        Answer answer;
        std::memcpy(&answer, ask(operation, offset, 0, {}, sizeof answer).data.data(), sizeof answer);
        return answer;
    }

    void open() {
        call.descriptor = static_cast<std::int32_t>(ask(SERVE_OPEN).result);
        opened_in_ = kernel_.life();
    }

    void put(server_operation operation, std::uint64_t offset, Text bytes) {
        require_short(bytes.size());
        std::uint64_t done = 0;
        do {
            const ByteView piece = view_of(bytes).subspan(done, std::min(bytes.size() - done, longest_piece));
            ask(operation, offset + done, piece.size(), piece);
        } while ((done += longest_piece) < bytes.size());
    }

    std::string get(server_operation operation, std::uint64_t offset, std::uint64_t size) {
        require_short(size);
        if (operation == SERVE_READ && size > longest_blind_read)
            size = std::min(size, std::max(ask(SERVE_SIZE).result, offset) - offset);
        for (std::string bytes;;) {
            const std::uint64_t piece = std::min(size - bytes.size(), longest_piece);
            const auto reply = ask(operation, offset + bytes.size(), piece, {}, piece);
            bytes.append(reply.data, 0, reply.result);
            if (reply.result < piece || bytes.size() == size)
                return bytes;
        }
    }

private:
    bench::Kernel& kernel_;
    std::optional<std::uint64_t> opened_in_;
};

Table open(Script& script, Text path, Text passphrase, const Fields& fields) {
    Options options(fields);
    const bool read_only = options.get("read_only", false), create = options.get("create", !read_only);
    const auto file = std::make_shared<Subject>(script, path, options);
    file->with_key(passphrase, OPEN_READ | (read_only ? 0 : OPEN_WRITE) | (create ? OPEN_CREATE : 0)).open();

    Table object = script.lua.new_table();
    const auto method = [&](const std::string& name, auto body) {
        object.set(name, script.lua.function("file:" + name, std::move(body)));
    };
    for (const bool mapped : {false, true}) {
        method(mapped ? "load" : "read", [file, mapped](const Table&, std::uint64_t offset, std::uint64_t size) {
            return file->get(mapped ? SERVE_LOAD : SERVE_READ, offset, size);
        });
        method(mapped ? "store" : "write", [file, mapped](const Table&, std::uint64_t offset, Text bytes) {
            file->put(mapped ? SERVE_STORE : SERVE_WRITE, offset, bytes);
        });
    }
    method("persist",
           [file](const Table&, std::uint64_t offset, std::uint64_t size) { file->ask(SERVE_PERSIST, offset, size); });
    method("truncate", [file](const Table&, std::uint64_t size) { file->ask(SERVE_TRUNCATE, 0, size); });
    method("sync", [file](const Table&) { file->ask(SERVE_SYNC); });
    method("close", [file](const Table&) { file->ask(SERVE_CLOSE); });
    return object;
}

Table stat(Script& script, Text path, const Fields& fields) {
    Subject subject(script, path, Options(fields));
    const auto status = subject.ask_for<file_status>(SERVE_STAT);
    const Table pages = script.lua.new_table();
    for (std::uint64_t next = 0; next * SYSTEM_PAGE_SIZE < status.size;) {
        const auto extent = subject.ask_for<file_extent>(SERVE_LOCATE, next);
        if (extent.pages == 0)
            break;
        for (std::uint64_t page = 0; page < extent.pages; ++page)
            pages.set(extent.page + page + 1, extent.offset + page * SYSTEM_PAGE_SIZE);
        next = extent.page + extent.pages;
    }
    return script.lua.new_table({{"size", status.size},
                                 {"mode", fmt::format("{:03o}", status.mode)},
                                 {"user", status.user},
                                 {"group", status.group},
                                 {"handle", status.handle},
                                 {"directory", status.is_directory != 0},
                                 {"pages", pages}});
}

Table list(Script& script, Text path, const Fields& fields) {
    Subject subject(script, path, Options(fields));
    const std::uint64_t size = subject.ask(SERVE_LIST).result;
    const std::string packed = subject.ask(SERVE_LIST, 0, size, {}, size).data;
    std::vector<std::string> names;
    for (std::size_t at = 0; at < packed.size(); at += names.back().size() + 1)
        names.emplace_back(&packed[at]);
    std::ranges::sort(names);
    Table table = script.lua.new_table();
    for (std::size_t index = 0; index < names.size(); ++index)
        table.set(index + 1, names[index]);
    return table;
}

void define_contents(Script& script) {
    Interpreter& lua = script.lua;
    lua.define("file.open", [&](Text path, Text passphrase, const Fields& fields) {
        return open(script, path, passphrase, fields);
    });
    lua.define("file.write", [&](Text path, std::uint64_t offset, Text bytes, Text passphrase, const Fields& fields) {
        Subject(script, path, Options(fields))
            .with_key(passphrase, OPEN_WRITE | OPEN_CREATE)
            .put(SERVE_WRITE, offset, bytes);
    });
    lua.define(
        "file.read", [&](Text path, std::uint64_t offset, std::uint64_t size, Text passphrase, const Fields& fields) {
            return Subject(script, path, Options(fields)).with_key(passphrase, OPEN_READ).get(SERVE_READ, offset, size);
        });
    lua.define("file.truncate", [&](Text path, std::uint64_t size, Text passphrase, const Fields& fields) {
        Subject(script, path, Options(fields)).with_key(passphrase, OPEN_WRITE).ask(SERVE_TRUNCATE, 0, size);
    });
    lua.define("file.copy", [&](Text from, Text to, Text passphrase, const Fields& fields) {
        Subject(script, from, Options(fields)).with_other(to, "a path").with_key(passphrase, 0).ask(SERVE_COPY);
    });
    lua.define("file.rekey", [&](Text path, Text passphrase, const Value& third, const Fields& fourth) {
        const auto fresh = third.is_table() ? std::nullopt : third.as<std::optional<std::string>>("argument 3");
        Subject(script, path, Options(third.is_table() ? Fields(Table(third)) : fourth))
            .with_other(fresh.value_or(""), "a passphrase")
            .with_key(passphrase, fresh.has_value())
            .ask(SERVE_REKEY);
    });
}

void define_names(Script& script) {
    Interpreter& lua = script.lua;
    lua.define("file.stat", [&](Text path, const Fields& fields) { return stat(script, path, fields); });
    lua.define("file.list", [&](Text path, const Fields& fields) { return list(script, path, fields); });
    lua.define("file.mkdir", [&](Text path, const Fields& fields) {
        Subject(script, path, Options(fields), private_directory).ask(SERVE_MKDIR);
    });
    lua.define("file.remove",
               [&](Text path, const Fields& fields) { Subject(script, path, Options(fields)).ask(SERVE_REMOVE); });
    lua.define("file.rename", [&](Text from, Text to, const Fields& fields) {
        Subject(script, from, Options(fields)).with_other(to, "a path").ask(SERVE_RENAME);
    });
    lua.define("file.chmod", [&](Text path, const Value& mode, const Fields& fields) {
        Subject subject(script, path, Options(fields));
        subject.call.mode = mode_from(mode);
        subject.ask(SERVE_CHMOD);
    });
    lua.define("file.chown", [&](Text path, std::uint32_t user, std::uint32_t group, const Fields& fields) {
        Subject(script, path, Options(fields)).ask(SERVE_CHOWN, user, group);
    });
}

} // namespace

void define_file(Script& script) {
    define_contents(script);
    define_names(script);
    const auto volume = [&script] {
        return Subject(script, "/", Options(script.lua.new_table({{"user", int{ADMINISTRATOR}}})));
    };
    script.lua.define("file.format", [volume] { volume().ask(SERVE_FORMAT); });
    script.lua.define("file.check", [&script, volume] {
        const auto census = volume().ask_for<file_census>(SERVE_CHECK);
        return script.lua.new_table({{"files", census.files},
                                     {"directories", census.directories},
                                     {"used_blocks", census.used_blocks},
                                     {"free_blocks", census.free_blocks}});
    });
}

} // namespace coffer::script
