#include "ot/waksman.hpp"

#include <algorithm>
#include <numeric>

#include "core/random.hpp"

namespace psilab::ot {
namespace {

class Router {
 public:
  Router(std::size_t wires, Choices& settings)
      : targets_(wires), sides_(wires), at_(settings.size()), settings_(settings) {
    settings.resize(at_ + count_switches(wires));
  }

  // Overwrites `sources` with those of its two halves.
  void route(std::span<std::uint32_t> sources) {
    const std::size_t wires = sources.size();
    if (wires < 2) return;
    const auto half = static_cast<std::uint32_t>(divide_up(wires, 2));
    choose_sides(sources, half);

    for (std::size_t i = 0; i < wires / 2; ++i) settings_[at_++] = sides_[i] == kLower;
    const std::size_t last_layer = at_ + count_switches(half) + count_switches(wires - half);
    for (std::size_t i = 0; i + 1 < half; ++i) {
      if (sides_[sources[i]] == kUpper) continue;
      settings_[last_layer + i] = true;
      std::swap(sources[i], sources[half + i]);
    }
    for (std::uint32_t& source : sources) source -= source < half ? 0 : half;
    route(sources.first(half));
    route(sources.subspan(half));
    at_ += half - 1;
  }

 private:
  enum Side : std::uint8_t { kOpen, kUpper, kLower };

  // The two inputs of a switch go through different halves, and so do its two outputs. Output half - 1 has no
  // switch and must come through the upper half. Its chain ends at the input without a switch, if there is
  // one.
  void choose_sides(std::span<const std::uint32_t> sources, std::uint32_t half) {
    const auto partner = [half](std::uint32_t wire) { return wire < half ? wire + half : wire - half; };
    for (std::uint32_t wire = 0; wire < sources.size(); ++wire) targets_[sources[wire]] = wire;
    std::fill_n(sides_.begin(), sources.size(), kOpen);
    for (std::uint32_t start = half; start-- > 0;) {
      for (std::uint32_t input = sources[start]; sides_[input] == kOpen;) {
        sides_[input] = kUpper;
        if (partner(input) == sources.size()) break;
        sides_[partner(input)] = kLower;
        input = sources[partner(targets_[partner(input)])];
      }
    }
  }

  std::vector<std::uint32_t> targets_;
  std::vector<Side> sides_;  // by input
  std::size_t at_;
  Choices& settings_;
};

}  // namespace

void route(std::span<const std::uint32_t> sources, Choices& settings) {
  std::vector<std::uint32_t> scratch(sources.begin(), sources.end());
  Router(sources.size(), settings).route(scratch);
}

std::vector<std::uint32_t> random_permutation(std::size_t size) {
  std::vector<std::uint32_t> permutation(size);
  std::iota(permutation.begin(), permutation.end(), 0);
  std::ranges::shuffle(permutation, secure_random());
  return permutation;
}

}  // namespace psilab::ot
