#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <optional>

#include "net/backlog.hpp"
#include "net/socket.hpp"
#include "net/stream.hpp"
#include "net/turns.hpp"

namespace psilab::net {
namespace {

class TcpStream final : public Stream {
 public:
  TcpStream(Socket socket, Turns* turns) : socket_(std::move(socket)), turns_(turns) {
    socket_.set(IPPROTO_TCP, TCP_NODELAY);
    // The handshake cannot announce a window above 64 KB. One byte each way opens both before anything is
    // timed.
    std::array<std::byte, 1> greeting{};
    write(greeting, {});
    read(greeting);
  }

  void write(std::span<const std::byte> head, std::span<const std::byte> body) override {
    while (!head.empty() || !body.empty()) {
      std::array<iovec, 2> parts{{{const_cast<std::byte*>(head.data()), head.size()},
                                  {const_cast<std::byte*>(body.data()), body.size()}}};
      msghdr message{};
      message.msg_iov = parts.data();
      message.msg_iovlen = parts.size();
      const ssize_t sent = ::sendmsg(socket_.get(), &message, MSG_DONTWAIT | MSG_NOSIGNAL);
      if (sent >= 0) {
        const std::size_t of_head = std::min(head.size(), static_cast<std::size_t>(sent));
        head = head.subspan(of_head);
        body = body.subspan(static_cast<std::size_t>(sent) - of_head);
      } else if (errno == EAGAIN) {
        wait_for_room();
      } else if (errno != EINTR) {
        fail_to("send");
      }
    }
  }

  void read(std::span<std::byte> bytes) override {
    bytes = backlog_.take(bytes);
    while (!bytes.empty()) {
      const std::size_t received = receive(bytes, turns_ != nullptr ? MSG_DONTWAIT : MSG_WAITALL);
      if (received == 0) wait(POLLIN);
      bytes = bytes.subspan(received);
    }
  }

 private:
  std::size_t receive(std::span<std::byte> bytes, int flags) {
    const ssize_t received = ::recv(socket_.get(), bytes.data(), bytes.size(), flags);
    if (received == 0) throw PeerGone("The connection was closed.");
    if (received < 0 && errno != EINTR && errno != EAGAIN) fail_to("receive");
    return received < 0 ? 0 : static_cast<std::size_t>(received);
  }

  int wait(short events) {
    const auto poll = [&] { return socket_.wait(events); };
    return turns_ != nullptr ? turns_->without(poll) : poll();
  }

  // The peer may be blocked in a write of its own, so what it sends is taken in meanwhile.
  void wait_for_room() {
    while (wait(POLLIN | POLLOUT) == POLLIN) {
      backlog_.append(std::span(scratch_).first(receive(scratch_, MSG_DONTWAIT)));
    }
  }

  Socket socket_;
  Turns* turns_;
  Backlog backlog_;
  Bytes scratch_ = Bytes(std::size_t{1} << 18);
};

std::unique_ptr<Stream> accept_at(const Socket& listener, const std::string& endpoint,
                                  Turns* turns = nullptr) {
  if (listener.wait(POLLIN, after(kPatience)) == 0) throw PeerGone("Nobody connected to ", endpoint, ".");
  return std::make_unique<TcpStream>(Socket(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)),
                                     turns);
}

}  // namespace

std::unique_ptr<Stream> tcp_accept(const std::string& endpoint, Turns* turns) {
  return accept_at(listen_on(endpoint), endpoint, turns);
}

std::unique_ptr<Stream> tcp_connect(const std::string& endpoint, Turns* turns) {
  return std::make_unique<TcpStream>(connect_to(endpoint, kPatience, Refusal::kTryAgain), turns);
}

Streams tcp_rendezvous(const std::string& name, const std::string& listen,
                       const std::map<std::string, std::string>& endpoints,
                       std::vector<std::string> callers) {
  // A caller says who it is before anything is timed. The last byte stays 0.
  using NameTag = std::array<char, 32>;
  Streams streams;
  const std::optional<Socket> listener = callers.empty() ? std::nullopt : std::optional(listen_on(listen));
  for (const auto& [peer, endpoint] : endpoints) {
    NameTag tag{};
    name.copy(tag.data(), tag.size() - 1);
    streams[peer] = tcp_connect(endpoint);
    streams[peer]->write(std::as_bytes(std::span(tag)), {});
  }
  while (!callers.empty()) {
    NameTag tag{};
    std::unique_ptr<Stream> stream = accept_at(listener.value(), listen);
    stream->read(std::as_writable_bytes(std::span(tag)));
    tag.back() = 0;
    if (std::erase(callers, tag.data()) == 0) {
      throw Error("Party ", name, " got a call at ", listen, " from none of the parties that it waits for.");
    }
    streams[tag.data()] = std::move(stream);
  }
  return streams;
}

}  // namespace psilab::net
