#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"

namespace psilab::net {

class Turns;

// The peer closed its end. The fault is its own, not this party's.
class PeerGone : public Error {
 public:
  using Error::Error;
};

// Ordered bytes to and from one peer. Two parties that both write never block each other for good.
class Stream {
 public:
  virtual ~Stream() = default;
  // Writes `head`, then `body`.
  virtual void write(std::span<const std::byte> head, std::span<const std::byte> body) = 0;
  virtual void read(std::span<std::byte> bytes) = 0;
};

// The two ends of a stream within one process.
std::pair<std::unique_ptr<Stream>, std::unique_ptr<Stream>> memory_pair();

// `endpoint` is HOST:PORT, as net/socket.hpp describes. Each waits for its peer for a bounded time.
// A stream with `turns` leaves the turn to the peer whenever it has to wait.
std::unique_ptr<Stream> tcp_accept(const std::string& endpoint, Turns* turns = nullptr);
std::unique_ptr<Stream> tcp_connect(const std::string& endpoint, Turns* turns = nullptr);

using Streams = std::map<std::string, std::unique_ptr<Stream>>;  // by peer

// Connects the party `name` to each peer in `endpoints`, and then waits at `listen` for all the `callers`.
Streams tcp_rendezvous(const std::string& name, const std::string& listen,
                       const std::map<std::string, std::string>& endpoints, std::vector<std::string> callers);

}  // namespace psilab::net
