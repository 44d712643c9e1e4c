#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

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

// Sends a message and takes one, so many times. The other end does both the other way round. The socket
// closes with the call, so that neither end waits for one that has failed.
Ends exchange(net::Socket owned, std::size_t bytes, int turns, bool begins) {
  const net::Socket socket = std::move(owned);
  socket.set(IPPROTO_TCP, TCP_NODELAY);
  Bytes message(bytes);
  Ends spent;
  for (int step = 0; step < 2 * turns; ++step) {
    const bool sends = (step % 2 == 0) == begins;
    const double start = Stopwatch::now();
    for (std::span rest(message); !rest.empty();) {
      const ssize_t moved = sends ? ::send(socket.get(), rest.data(), rest.size(), MSG_NOSIGNAL)
                                  : ::recv(socket.get(), rest.data(), rest.size(), MSG_WAITALL);
      if (moved < 0 && errno == EINTR) continue;
      if (moved <= 0) net::fail_to("time a socket");
      rest = rest.subspan(static_cast<std::size_t>(moved));
    }
    (sends ? spent.sending : spent.receiving) += (Stopwatch::now() - start) / turns;
  }
  return spent;
}

// On a new connection, as in a run. Each message has to wake its receiver.
Ends one_message(std::size_t bytes, int turns) {
  const net::Socket listener = net::listen_on("127.0.0.1:0");
  net::Socket caller = net::connect_to(text("127.0.0.1:", listener.port()), kPatience, net::Refusal::kFail);
  std::ignore = listener.wait(POLLIN, net::after(kPatience));
  net::Socket callee(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  auto other = std::async(std::launch::async, exchange, std::move(callee), bytes, turns, false);
  const Ends spent = exchange(std::move(caller), bytes, turns, true);
  other.get();
  return spent;
}

}  // namespace

void time_messages(Stopwatch& watch) try {
  constexpr std::size_t kLong = 1 << 20;
  const Ends empty = one_message(1, 8);
  watch.enter("send", 1, empty.sending);
  watch.enter("receive", 1, empty.receiving);
  const Ends full = one_message(kLong, 4);
  watch.enter("send bytes", kLong, full.sending);
  watch.enter("receive bytes", kLong, full.receiving);
} catch (const Error&) {
  return;  // Planning needs no network. Without a loopback device, these costs stay typical.
}

}  // namespace psilab::calibration
