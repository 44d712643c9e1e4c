#include "crypto/bfv/ring_packer.hpp"

// Packing is linear, so the tree runs on (0, c1) alone, and each pick's one coefficient of c0 is added at the
// end. Within the tree c0 is empty while it is zero, and otherwise still multiplied by the special prime.
namespace psilab::bfv {

std::vector<std::uint32_t> RingPacker::elements(std::size_t most_picks) {
  std::vector<std::uint32_t> elements;
  for (unsigned level = 1; level <= ceil_log2(most_picks); ++level) elements.push_back((1U << level) + 1);
  return elements;
}

std::size_t RingPacker::merges(std::size_t picks) {
  std::size_t merges = 0;
  for (std::size_t nodes = picks; nodes > 1;) merges += nodes = divide_up(nodes, 2);
  return merges;
}

Noise RingPacker::noise(const RingParameters& ring, std::size_t picks) {
  // Each level doubles what is already at a pick's coefficient, and adds one key switch.
  const auto gain = static_cast<long double>(factor(picks));
  return Noise::fresh().repeated(gain * gain) + Noise::key_switch(ring).repeated(gain * gain / 3);
}

std::vector<std::size_t> RingPacker::positions(std::size_t degree, std::size_t picks) {
  std::vector<std::size_t> positions(picks, 0);
  for (std::size_t pick = 1; pick < picks; ++pick) {
    positions[pick] = positions[pick / 2] / 2 + pick % 2 * degree / 2;  // the index's bits, reversed
  }
  return positions;
}

RingPacker::RingPacker(const Ring& ring, std::size_t most_picks, Reader& in) : ring_(ring) {
  for (const std::uint32_t element : elements(most_picks)) {
    SmallPoly monomial(ring.degree(), 0);
    monomial[ring.degree() / (element - 1)] = 1;
    levels_.push_back({element, SwitchKey(ring, in), ring.lift_to_ntt(monomial, ring.key_limbs())});
  }
}

void RingPacker::merge(Ciphertext& left, std::optional<Ciphertext> right, const Level& level) const {
  // left + X^k right + automorphism(left - X^k right), of which this gives the last term.
  const auto butterfly = [&](Poly& sum, Poly* other) {
    if (other == nullptr) return ring_.automorphism(sum, level.element);
    Poly difference = sum.copy();
    ring_.multiply(*other, level.monomial);
    ring_.add(sum, *other);
    ring_.subtract(difference, *other);
    return ring_.automorphism(difference, level.element);
  };
  Ciphertext switched = level.key.apply(butterfly(left.c1, right ? &right->c1 : nullptr), true);
  ring_.divide_by_special(switched.c1, true);
  ring_.add(left.c1, switched.c1);
  if (left.c0.limbs() != 0) {
    ring_.add(switched.c0, butterfly(left.c0, right ? &right->c0 : nullptr));
    ring_.add(switched.c0, left.c0);
  }
  left.c0 = std::move(switched.c0);
}

Ciphertext RingPacker::subtree(std::span<const Pick> picks, unsigned height) const {
  if (height == 0) {
    const std::size_t period = 2 * ring_.degree();
    Poly c1 = ring_.shifted(picks.front().source->c1(), (period - picks.front().coefficient) % period);
    ring_.to_ntt(c1);
    return {Poly(), std::move(c1), true};
  }
  const std::size_t half = std::min(picks.size(), std::size_t{1} << (height - 1));
  Ciphertext left = subtree(picks.first(half), height - 1);
  std::optional<Ciphertext> right;
  if (half < picks.size()) right = subtree(picks.subspan(half), height - 1);
  merge(left, std::move(right), levels_.at(height - 1));
  return left;
}

Ciphertext RingPacker::pack(std::span<const Pick> picks, ThreadPool& pool) const {
  const unsigned height = ceil_log2(picks.size());
  unsigned reached = height - std::min(height, ceil_log2(4 * pool.size()));  // a few subtrees for each thread
  const std::size_t width = std::size_t{1} << reached;
  std::vector<Ciphertext> nodes(divide_up(picks.size(), width));
  pool.for_ranges(picks.size(), width, [&](std::size_t begin, std::size_t end) {
    nodes[begin / width] = subtree(picks.subspan(begin, end - begin), reached);
  });
  for (std::size_t stride = 1; reached < height; ++reached, stride *= 2) {
    pool.for_ranges(nodes.size(), 2 * stride, [&](std::size_t begin, std::size_t end) {
      std::optional<Ciphertext> right;
      if (begin + stride < end) right = std::move(nodes[begin + stride]);
      merge(nodes[begin], std::move(right), levels_.at(reached));
    });
  }

  Ciphertext packed = std::move(nodes.front());
  ring_.from_ntt(packed);
  ring_.divide_by_special(packed.c0, false);
  const std::vector<std::size_t> places = positions(ring_.degree(), picks.size());
  for (std::size_t pick = 0; pick < picks.size(); ++pick) {
    const std::vector<std::uint64_t> c0 = picks[pick].source->c0_coefficient(picks[pick].coefficient);
    for (std::size_t i = 0; i < ring_.limbs(); ++i) {
      const Modulus& modulus = ring_.modulus(i);
      std::uint64_t& value = packed.c0[i][places[pick]];
      value = modulus.plus(value, modulus.times(c0[i], factor(picks.size())));
    }
  }
  return packed;
}

}  // namespace psilab::bfv
