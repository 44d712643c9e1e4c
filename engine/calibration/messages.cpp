#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <future>
#include <tuple>

#include "calibration/stopwatch.hpp"
#include "core/error.hpp"
#include "core/message.hpp"
#include "net/socket.hpp"

namespace psilab::calibration {
namespace {

constexpr net::Seconds kPatience{1};

struct Ends {
  double sending = 0;
  double receiving = 0;
};

// A new one, as in a run.
std::pair<net::Socket, net::Socket> connection() {
  const net::Socket listener = net::listen_on("127.0.0.1:0");
  net::Socket caller = net::connect_to(text("127.0.0.1:", listener.port()), kPatience, net::Refusal::kFail);
  std::ignore = listener.wait(POLLIN, net::after(kPatience));
  net::Socket callee(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  caller.set(IPPROTO_TCP, TCP_NODELAY);
  callee.set(IPPROTO_TCP, TCP_NODELAY);
  return {std::move(caller), std::move(callee)};
}

// The bytes that moved, which are none if the socket would have to wait.
std::size_t move_some(const net::Socket& socket, std::span<std::byte> bytes, bool sends, int flags) {
  const ssize_t moved = sends ? ::send(socket.get(), bytes.data(), bytes.size(), flags | MSG_NOSIGNAL)
                              : ::recv(socket.get(), bytes.data(), bytes.size(), flags);
  if (moved < 0 && (errno == EINTR || errno == EAGAIN)) return 0;
  if (moved <= 0) net::fail_to("time a socket");
  return static_cast<std::size_t>(moved);
}

// Sends a byte and takes one, several times. The other end does both the other way round. The socket closes
// with the call, so that neither end waits for one that has failed.
Ends exchange(net::Socket owned, bool begins) {
  constexpr int kTurns = 8;
  const net::Socket socket = std::move(owned);
  std::byte message{};
  Ends spent;
  for (int step = 0; step < 2 * kTurns; ++step) {
    const bool sends = (step % 2 == 0) == begins;
    const double start = Stopwatch::now();
    while (move_some(socket, {&message, 1}, sends, 0) == 0) continue;
    (sends ? spent.sending : spent.receiving) += (Stopwatch::now() - start) / kTurns;
  }
  return spent;
}

// Each has to wake its receiver.
Ends one_message() {
  auto [caller, callee] = connection();
  auto other = std::async(std::launch::async, exchange, std::move(callee), false);
  const Ends spent = exchange(std::move(caller), true);
  other.get();
  return spent;
}

// As between parties that take turns, the sender fills the socket's buffers, which outgrow a core's cache.
Ends stream_of(std::size_t bytes) {
  const auto [sender, receiver] = connection();
  Bytes message(1 << 20);
  const auto until_it_waits = [&](const net::Socket& socket, bool sends, std::size_t& left) {
    const double start = Stopwatch::now();
    for (std::size_t moved = 1; left > 0 && moved > 0; left -= moved)
      moved =
          move_some(socket, std::span(message).first(std::min(left, message.size())), sends, MSG_DONTWAIT);
    return Stopwatch::now() - start;
  };
  Ends spent;
  for (std::size_t unsent = bytes, unread = bytes; unread > 0;) {
    spent.sending += until_it_waits(sender, true, unsent);
    if (receiver.wait(POLLIN, net::after(kPatience)) == 0) throw Error("The loopback device lost bytes.");
    spent.receiving += until_it_waits(receiver, false, unread);
  }
  return spent;
}

}  // namespace

void time_messages(Stopwatch& watch) try {
  const Ends empty = one_message();
  watch.enter("send", 1, empty.sending);
  watch.enter("receive", 1, empty.receiving);
  constexpr std::size_t kLong = 32 << 20;
  const Ends full = stream_of(kLong);
  watch.enter("send bytes", kLong, full.sending);
  watch.enter("receive bytes", kLong, full.receiving);
} catch (const Error&) {
  return;  // Planning needs no network. Without a loopback device, these costs stay typical.
}

}  // namespace psilab::calibration
