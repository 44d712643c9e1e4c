#pragma once

#include <optional>

#include "fhe/ring_search.hpp"
#include "polynomial/layout.hpp"
#include "polynomial/schedule.hpp"
#include "protocols/protocol.hpp"

namespace psilab::polynomial {

// What a protocol does around the polynomials, as far as it bears on their parameters.
struct Style {
  // Items are an OPRF's outputs, so the polynomials' values may be shown as they are. Otherwise they are
  // blinded and flooded, and the receiver sends windows of powers, not a stamp basis.
  bool oprf = false;
  // The answers go back to the sender, and must tell it which item matched.
  bool sender_learns = false;
};

struct Plan {
  Style style;
  unsigned item_bits = 0;
  unsigned compared_bits = 0;
  bool hashed = false;  // whether two items can become one
  Layout layout;
  Schedule schedule;
  unsigned window = 0;
  // Batches whose values are answered together, and the ciphertexts that answer them in each partition.
  unsigned planes = 1;
  unsigned rows = 1;
  bool cached = false;  // coefficients are kept in NTT form, which is faster and several times larger
  fhe::FittedRing fitted;

  [[nodiscard]] std::size_t groups() const { return layout.batches() / planes; }
  [[nodiscard]] std::size_t reply_size() const {
    return fitted.release.size(layout.ring_degree, layout.ring_degree);
  }
};

// Fills in what the request leaves to `auto`, for its objective. Throws BadParameter.
Plan make_plan(const protocols::Request& request, Style style);

// The parameters that all styles have, and their part of a resolution.
std::vector<protocols::ParameterSpec> common_parameters();
protocols::Resolution common_resolution(const protocols::Request& request, const Plan& plan);

}  // namespace psilab::polynomial
