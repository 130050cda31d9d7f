#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace coffer::debug::gdb {

struct Address {
    std::string host = "127.0.0.1";
    unsigned port = 0; ///< Zero is any that is free

    /// PORT or HOST:PORT. Throws InputError.
    static Address parse(std::string_view text);
};

/// A listening TCP socket, with one client at a time.
class Socket {
public:
    /// Throws InputError.
    explicit Socket(const Address& address);
    ~Socket();

    /// HOST:PORT, as it is bound.
    std::string name() const;
    int listener() const;
    /// Negative if there is none.
    int client() const;

    /// Does not wait. True if there is now a client where there was none; a second one is hung up on.
    bool accept();
    /// Waits unless `client` is readable. Nothing if the client has gone.
    std::optional<std::string> read();
    /// A client that has gone is noticed by the next `read`.
    void write(std::string_view bytes);
    void hang_up();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace coffer::debug::gdb
