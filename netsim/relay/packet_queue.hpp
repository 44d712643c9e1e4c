#pragma once

#include <libmnl/libmnl.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "packet.hpp"

namespace psilab::relay {

// Netfilter's queue 0 in this network namespace. The kernel holds each packet until it gets a verdict.
class PacketQueue {
 public:
  PacketQueue();

  [[nodiscard]] int descriptor() const { return mnl_socket_get_fd(socket_.get()); }
  // Whether packets came faster than they were read, so that the kernel dropped some.
  [[nodiscard]] bool overflowed() const { return overflowed_; }

  // Some of the packets that have arrived, without waiting. Valid until the next call.
  std::span<const Packet> receive();
  // Verdicts take effect at the next flush at the latest.
  void accept(const Packet& packet);
  void drop(const Packet& packet);
  void flush();

 private:
  nlmsghdr* begin_message(std::uint16_t type);
  void add_verdict(std::uint32_t id, std::uint32_t verdict);

  std::unique_ptr<mnl_socket, decltype(&mnl_socket_close)> socket_;
  std::vector<char> incoming_;
  std::vector<char> outgoing_;
  std::size_t outgoing_size_ = 0;
  std::vector<Packet> packets_;
  bool overflowed_ = false;
};

}  // namespace psilab::relay
