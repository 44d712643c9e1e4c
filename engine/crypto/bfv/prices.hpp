#pragma once

#include "costs/costs.hpp"
#include "crypto/bfv/ring_parameters.hpp"

namespace psilab::bfv {

// The seconds of each operation on one ring. calibration/bfv.cpp shows what each does.
struct Prices {
  static constexpr std::size_t kMeasuredDegree = 8192;
  // Wider primes have slower arithmetic.
  static constexpr unsigned kNarrowBits = 50;

  // For narrow primes.
  Prices(const costs::Costs& cost, std::size_t degree, std::size_t limbs) : Prices(cost, degree, limbs, 0) {}
  Prices(const costs::Costs& cost, const RingParameters& ring);

  [[nodiscard]] double product() const { return 2 * prepare + tensor + finish; }
  // The prices so far are those of a narrow plain modulus.
  [[nodiscard]] Prices under(std::uint64_t plain_modulus) const;

  double table;  // of one prime's NTT
  double key;    // one part
  double load_key;
  double encrypt;
  double expand;
  double ntt;  // of a ciphertext
  double term;
  double factor;
  double accumulate;
  double prepare;
  double tensor;
  double finish;
  double rerandomise;
  double rotate;
  double merge;  // of a RingPacker
  double release;
  double decrypt;

 private:
  Prices(const costs::Costs& cost, std::size_t degree, std::size_t limbs, std::size_t wide_limbs);

  double wide_encoding_;  // what a wide plain modulus adds to each plaintext
};

}  // namespace psilab::bfv
