// Packed values read as they would bit by bit, and residues are below their modulus.
#include "input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace psilab;
  fuzz::Input input(data, size);
  const auto width = static_cast<unsigned>(input.byte() % 64 + 1);
  std::vector<std::uint64_t> values(input.byte());
  const std::uint64_t top = std::uint64_t{1} << (width - 1);
  const std::uint64_t modulus = top | (input.byte() * 0x0101010101010101 & (top - 1)) | 1;
  const std::span<const std::byte> message = input.rest();

  const bool enough = message.size() >= packed_size(values.size(), width);
  fuzz::require(fuzz::accepts([&] { Reader(message).bits(values, width); }) == enough);
  if (!enough) return 0;
  for (std::size_t bit = 0; bit < values.size() * width; ++bit) {
    fuzz::require((values[bit / width] >> bit % width & 1) ==
                  (std::to_integer<unsigned>(message[bit / 8]) >> bit % 8 & 1));
  }

  const bool in_range = std::ranges::all_of(values, [&](std::uint64_t value) { return value < modulus; });
  std::vector<std::uint64_t> residues(values.size());
  fuzz::require(fuzz::accepts([&] { Reader(message).residues(residues, modulus); }) == in_range);
  for (std::size_t i = 0; in_range && i < values.size(); ++i) {
    fuzz::require(residues[i] == values[i] &&
                  Reader(message).one_residue(values.size(), i, modulus) == values[i]);
  }
  return 0;
}
