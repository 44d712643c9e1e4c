#include "packet_queue.hpp"

#include <netinet/in.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <linux/netfilter.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_queue.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace psilab::relay {
namespace {

constexpr std::size_t kMessageBytes = 1024;
constexpr std::size_t kMessagesAtOnce = 64;
constexpr std::size_t kFlushAfterBytes = 2048;
constexpr std::uint32_t kHeaderBytes = 80;  // the longest IP header, and TCP's without options
constexpr std::uint32_t kHeldPackets = 1U << 24;
constexpr std::uint8_t kExpress =
    0xfc;  // a code point for local use (RFC 2474), which no program sets unasked
constexpr int kSocketBytes = 256 << 20;

void require(bool succeeded, const char* action) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), action);
}

void read_headers(std::span<const std::byte> bytes, Packet& packet) {
  iphdr ip{};
  tcphdr tcp{};
  if (bytes.size() < sizeof ip) return;
  std::memcpy(&ip, bytes.data(), sizeof ip);
  packet.source = ip.saddr;
  packet.destination = ip.daddr;
  packet.express = ip.tos == kExpress;
  std::size_t header_bytes = std::size_t{ip.ihl} * 4;
  if (ip.protocol == IPPROTO_TCP && bytes.size() >= header_bytes + sizeof tcp) {
    std::memcpy(&tcp, bytes.subspan(header_bytes).data(), sizeof tcp);
    header_bytes += std::size_t{tcp.doff} * 4;
  } else if (ip.protocol == IPPROTO_UDP) {
    header_bytes += 8;
  }
  const std::size_t total_bytes = ntohs(ip.tot_len);
  packet.payload_bytes = total_bytes > header_bytes ? total_bytes - header_bytes : 0;
  packet.ports = (std::uint32_t{tcp.source} << 16) | tcp.dest;
  packet.acknowledged = ntohl(tcp.ack_seq);
  packet.in_stream = packet.payload_bytes > 0 || tcp.fin != 0 || tcp.rst != 0;
}

int read_attribute(const nlattr* attribute, void* data) {
  auto& packet = *static_cast<Packet*>(data);
  const void* payload = mnl_attr_get_payload(attribute);
  if (mnl_attr_get_type(attribute) == NFQA_PACKET_HDR) {
    packet.id = ntohl(static_cast<const nfqnl_msg_packet_hdr*>(payload)->packet_id);
  } else if (mnl_attr_get_type(attribute) == NFQA_PAYLOAD) {
    read_headers({static_cast<const std::byte*>(payload), mnl_attr_get_payload_len(attribute)}, packet);
  }
  return MNL_CB_OK;
}

int read_message(const nlmsghdr* message, void* packets) {
  Packet& packet = static_cast<std::vector<Packet>*>(packets)->emplace_back();
  return mnl_attr_parse(message, sizeof(nfgenmsg), read_attribute, &packet);
}

}  // namespace

PacketQueue::PacketQueue()
    : socket_(mnl_socket_open(NETLINK_NETFILTER), mnl_socket_close),
      incoming_(kMessageBytes * kMessagesAtOnce),
      outgoing_(kFlushAfterBytes + kMessageBytes) {
  require(socket_ && mnl_socket_bind(socket_.get(), 0, MNL_SOCKET_AUTOPID) == 0, "cannot reach netfilter");
  // Only the machine's root may go beyond net.core.rmem_max.
  if (setsockopt(descriptor(), SOL_SOCKET, SO_RCVBUFFORCE, &kSocketBytes, sizeof kSocketBytes) != 0) {
    setsockopt(descriptor(), SOL_SOCKET, SO_RCVBUF, &kSocketBytes, sizeof kSocketBytes);
  }

  nlmsghdr* message = begin_message(NFQNL_MSG_CONFIG);
  message->nlmsg_flags |= NLM_F_ACK;
  const nfqnl_msg_config_cmd bind{.command = NFQNL_CFG_CMD_BIND, ._pad = 0, .pf = htons(AF_INET)};
  const nfqnl_msg_config_params copy{.copy_range = htonl(kHeaderBytes), .copy_mode = NFQNL_COPY_PACKET};
  mnl_attr_put(message, NFQA_CFG_CMD, sizeof bind, &bind);
  mnl_attr_put(message, NFQA_CFG_PARAMS, sizeof copy, &copy);
  mnl_attr_put_u32(message, NFQA_CFG_QUEUE_MAXLEN, htonl(kHeldPackets));
  // Without this flag the kernel would cut each batch of segments up before it queues them.
  mnl_attr_put_u32(message, NFQA_CFG_FLAGS, htonl(NFQA_CFG_F_GSO));
  mnl_attr_put_u32(message, NFQA_CFG_MASK, htonl(NFQA_CFG_F_GSO));
  outgoing_size_ = message->nlmsg_len;
  flush();
  const ssize_t size = mnl_socket_recvfrom(socket_.get(), incoming_.data(), incoming_.size());
  require(size > 0 && mnl_cb_run(incoming_.data(), size, 0, 0, nullptr, nullptr) != MNL_CB_ERROR,
          "this kernel gives no netfilter queue (nfnetlink_queue)");
}

std::span<const Packet> PacketQueue::receive() {
  std::array<iovec, kMessagesAtOnce> buffers{};
  std::array<mmsghdr, kMessagesAtOnce> messages{};
  for (std::size_t i = 0; i < kMessagesAtOnce; ++i) {
    buffers[i] = {.iov_base = &incoming_[i * kMessageBytes], .iov_len = kMessageBytes};
    messages[i].msg_hdr.msg_iov = &buffers[i];
    messages[i].msg_hdr.msg_iovlen = 1;
  }
  packets_.clear();
  const int count = recvmmsg(descriptor(), messages.data(), kMessagesAtOnce, MSG_DONTWAIT, nullptr);
  if (count < 0) {
    require(errno == EAGAIN || errno == EINTR || errno == ENOBUFS, "cannot read packets");
    overflowed_ |= errno == ENOBUFS;
  }
  for (int i = 0; i < count; ++i) {
    require(
        mnl_cb_run(buffers[i].iov_base, messages[i].msg_len, 0, 0, read_message, &packets_) != MNL_CB_ERROR,
        "the kernel refused a verdict");
  }
  return packets_;
}

void PacketQueue::accept(const Packet& packet) {
  add_verdict(packet.id, NF_ACCEPT);
}

void PacketQueue::drop(const Packet& packet) {
  add_verdict(packet.id, NF_DROP);
}

void PacketQueue::flush() {
  if (outgoing_size_ == 0) return;
  require(mnl_socket_sendto(socket_.get(), outgoing_.data(), outgoing_size_) >= 0,
          "cannot write to netfilter");
  outgoing_size_ = 0;
}

nlmsghdr* PacketQueue::begin_message(std::uint16_t type) {
  nlmsghdr* message = mnl_nlmsg_put_header(&outgoing_[outgoing_size_]);
  message->nlmsg_type = (NFNL_SUBSYS_QUEUE << 8) | type;
  message->nlmsg_flags = NLM_F_REQUEST;
  mnl_nlmsg_put_extra_header(message, sizeof(nfgenmsg));  // all zero: any family, queue 0
  return message;
}

void PacketQueue::add_verdict(std::uint32_t id, std::uint32_t verdict) {
  nlmsghdr* message = begin_message(NFQNL_MSG_VERDICT);
  const nfqnl_msg_verdict_hdr header{.verdict = htonl(verdict), .id = htonl(id)};
  mnl_attr_put(message, NFQA_VERDICT_HDR, sizeof header, &header);
  outgoing_size_ += message->nlmsg_len;
  if (outgoing_size_ >= kFlushAfterBytes) flush();
}

}  // namespace psilab::relay
