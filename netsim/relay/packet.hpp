#pragma once

#include <cstdint>

namespace psilab::relay {

// What the relay knows of a packet. Its bytes stay in the kernel.
struct Packet {
  std::uint32_t id = 0;
  std::uint32_t source = 0;  // IPv4 addresses, in network order
  std::uint32_t destination = 0;
  std::uint32_t ports = 0;  // both of TCP's, which tell one connection from another
  std::uint32_t payload_bytes = 0;
  std::uint32_t acknowledged = 0;  // TCP's acknowledgement number
  // Whether it has a place in a TCP stream (data or a FIN), as opposed to a bare acknowledgement or a ping.
  bool in_stream = false;
  // Passes at once. A replay marks the handshakes that are no part of the run.
  bool express = false;
};

}  // namespace psilab::relay
