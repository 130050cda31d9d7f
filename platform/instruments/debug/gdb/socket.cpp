#include "platform/instruments/debug/gdb/socket.hpp"

#include "models/kit/error.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>

#include <charconv>
#include <sstream>

namespace coffer::debug::gdb {

namespace asio = boost::asio;
using asio::ip::tcp;

constexpr unsigned last_port = 65535;

Address Address::parse(std::string_view text) {
    Address address;
    const std::size_t colon = text.rfind(':');
    const std::string_view port = colon == std::string_view::npos ? text : text.substr(colon + 1);
    const auto [end, error] = std::from_chars(port.begin(), port.end(), address.port);
    if (error != std::errc{} || end != port.end() || address.port > last_port)
        throw kit::InputError("--gdb {}: give PORT or HOST:PORT, with a port up to {}, or 0 for any that is free", text,
                              last_port);
    if (colon != std::string_view::npos && colon > 0)
        address.host =
            text.front() == '[' && text[colon - 1] == ']' ? text.substr(1, colon - 2) : text.substr(0, colon);
    return address;
}

struct Socket::Parts {
    asio::io_context context;
    tcp::acceptor listener{context};
    tcp::socket client{context};
    boost::system::error_code error;
};

Socket::Socket(const Address& address) : parts_(std::make_unique<Parts>()) {
    const auto refusal = [&](const std::string& reason) {
        return kit::InputError(
            "--gdb: cannot listen on {}:{}: {}; the host takes PORT and each drive the next, so choose "
            "another, or 0 for any that are free",
            address.host, address.port, reason);
    };
    if (address.port > last_port)
        throw refusal("there is no such port");
    try {
        const auto found = tcp::resolver(parts_->context)
                               .resolve(address.host, std::to_string(address.port), tcp::resolver::numeric_service);
        parts_->listener = tcp::acceptor(parts_->context, found.begin()->endpoint());
        parts_->listener.non_blocking(true);
    } catch (const boost::system::system_error& error) {
        throw refusal(error.code().message());
    }
}

Socket::~Socket() = default;

std::string Socket::name() const {
    return (std::ostringstream() << parts_->listener.local_endpoint()).str();
}

int Socket::listener() const {
    return parts_->listener.native_handle();
}

int Socket::client() const {
    return parts_->client.native_handle();
}

bool Socket::accept() {
    tcp::socket caller = parts_->listener.accept(parts_->error);
    if (parts_->error || parts_->client.is_open())
        return false;
    parts_->client = std::move(caller);
    parts_->client.set_option(tcp::no_delay(true), parts_->error);
    return true;
}

std::optional<std::string> Socket::read() {
    std::string bytes(4096, '\0');
    bytes.resize(parts_->client.read_some(asio::buffer(bytes), parts_->error));
    return parts_->error ? std::nullopt : std::optional(bytes);
}

void Socket::write(std::string_view bytes) {
    asio::write(parts_->client, asio::buffer(bytes), parts_->error);
}

/// Closing is not enough while a forked copy has the descriptor too.
void Socket::hang_up() {
    parts_->client.shutdown(tcp::socket::shutdown_both, parts_->error);
    parts_->client.close(parts_->error);
}

} // namespace coffer::debug::gdb
