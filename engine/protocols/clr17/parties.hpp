#pragma once

#include "polynomial/sides.hpp"

// Fig. 4, once for each role. The paper's sender is the party `large`, and its receiver is `small`.
namespace psilab::protocols::clr17 {

polynomial::Style style_of(const Request& request);

class Sender final : public polynomial::SenderSide {
 public:
  Sender(const Request& request, Session session) : SenderSide(request, session, style_of(request)) {}
  void set_up(const ItemSet& set) override;
  std::optional<ItemSet> query(std::size_t query, const ItemSet& set) override;

 private:
  [[nodiscard]] std::vector<fhe::Ciphertext> blinded_rows(std::span<const polynomial::Powers> planes,
                                                          std::size_t group, std::uint64_t partition) const;
  [[nodiscard]] ItemSet query_for_itself(const ItemSet& set);
  void mark_matches(std::span<const fhe::Poly> rows, std::size_t group, std::uint64_t partition,
                    std::vector<bool>& matches) const;

  // Kept only where this party gets the result.
  std::optional<polynomial::HashedSet> set_;
  std::optional<polynomial::Bins> bins_;
};

class Receiver final : public polynomial::ReceiverSide {
 public:
  Receiver(const Request& request, Session session) : ReceiverSide(request, session, style_of(request)) {}
  std::optional<ItemSet> query(std::size_t query, const ItemSet& set) override;
};

}  // namespace psilab::protocols::clr17
