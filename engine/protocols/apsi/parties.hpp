#pragma once

#include "groups/group.hpp"
#include "polynomial/sides.hpp"

// Unlabelled PSI of Cong et al. (CCS 2021), once for each role. Every item first goes through the sender's
// OPRF, so whatever the polynomials show of the sender's values is of no use to the receiver.
namespace psilab::protocols::apsi {

inline constexpr polynomial::Style kStyle{.oprf = true};

std::string group_name(const Request& request);

class Sender final : public polynomial::SenderSide {
 public:
  Sender(const Request& request, Session session)
      : SenderSide(request, session, kStyle), group_(groups::find_group(group_name(request))) {}
  void set_up(const ItemSet& set) override;
  std::optional<ItemSet> query(std::size_t query, const ItemSet& set) override;

 private:
  const groups::Group& group_;
  groups::Scalar key_{};
};

class Receiver final : public polynomial::ReceiverSide {
 public:
  Receiver(const Request& request, Session session)
      : ReceiverSide(request, session, kStyle), group_(groups::find_group(group_name(request))) {}
  std::optional<ItemSet> query(std::size_t query, const ItemSet& set) override;

 private:
  const groups::Group& group_;
};

}  // namespace psilab::protocols::apsi
