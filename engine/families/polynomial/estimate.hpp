#pragma once

#include <map>

#include "crypto/bfv/prices.hpp"
#include "families/polynomial/candidates.hpp"

// Quick guesses that rank the candidates. Whichever wins is then checked against the noise model itself.
namespace psilab::polynomial {

// The bits of q that a candidate needs to decrypt, and to flood by so many bits.
double modulus_bits(const Candidate& candidate, const Request& request, unsigned flooding_bits);

// Whether coefficients of that many limbs are worth keeping in NTT form.
bool keeps_ntt_form(const Layout& layout, Style style, std::size_t limbs);

// What decides the time of a candidate or a plan.
struct Circuit {
  const Layout& layout;
  std::uint64_t low_degree = 0;
  // Of one batch's powers: those in the query, the others, and those that are factors of a product.
  std::size_t sent = 0;
  std::size_t products = 0;
  std::size_t factors = 0;
  std::size_t limbs = 0;
};

// CPU time. From `encryption` on, it is one query's.
struct Seconds {
  double keys;
  double hashing;
  double polynomials;
  double serial;   // the part of `polynomials` that threads do not share
  double update;   // of the table and the polynomials, for each one
  double loading;  // the receiver's keys
  double encryption;
  double powers;
  double evaluation;
  double decryption;
  double power_bytes;  // of one group at the sender, whose pages are in none of the times
};

class Estimator {
 public:
  Estimator(const Request& request, Style style);

  [[nodiscard]] Seconds seconds(const Circuit& circuit, const bfv::Prices& ring) const;

  // Under the request's objective.
  double price(const Candidate& candidate, double bits, std::size_t limbs);

 private:
  const Request& request_;
  Style style_;
  // Each candidate needs these, and there are tens of thousands.
  double locating_;
  double placing_;
  double shuffling_;
  double laying_out_;
  double byte_;
  double copying_;
  std::map<std::pair<std::size_t, std::size_t>, bfv::Prices> prices_;
};

}  // namespace psilab::polynomial
