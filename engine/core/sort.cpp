#include "core/sort.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace psilab {
namespace {

constexpr std::size_t kMostCompared = 24;
constexpr std::size_t kMostCopied = 1 << 16;  // these and their copy stay in cache
constexpr unsigned kBitsInPlace = 8;

// Buckets of equal width, in order, that span some values.
class Buckets {
 public:
  Buckets(std::span<const Uint128> values, unsigned bits) : ends_(std::size_t{1} << bits) {
    const auto [least, most] = std::ranges::minmax(values);
    const Uint128 range = most - least;
    const unsigned length = range >> 64 != 0 ? 64 + bit_length(static_cast<std::uint64_t>(range >> 64))
                                             : bit_length(static_cast<std::uint64_t>(range));
    least_ = least;
    shift_ = length - std::min(length, bits);
    for (const Uint128 value : values) ++ends_[of(value)];
    next_.resize(ends_.size());
    std::exclusive_scan(ends_.begin(), ends_.end(), next_.begin(), std::size_t{0});
    std::inclusive_scan(ends_.begin(), ends_.end(), ends_.begin());
  }

  void deal_from_copy(std::span<Uint128> values) {
    const std::vector<Uint128> copy(values.begin(), values.end());
    for (const Uint128 value : copy) values[next_[of(value)]++] = value;
  }

  // Each swap settles one value. The next swap does not wait for the value that came back.
  void deal_in_place(std::span<Uint128> values) {
    while (next_ != ends_) {
      for (std::size_t bucket = 0; bucket < ends_.size(); ++bucket) {
        for (std::size_t i = next_[bucket]; i < ends_[bucket]; ++i)
          std::swap(values[i], values[next_[of(values[i])]++]);
      }
    }
  }

  [[nodiscard]] bool hold_one_value_each() const { return shift_ == 0; }
  [[nodiscard]] const std::vector<std::size_t>& ends() const { return ends_; }

 private:
  [[nodiscard]] std::size_t of(Uint128 value) const {
    return static_cast<std::size_t>((value - least_) >> shift_);
  }

  Uint128 least_ = 0;
  unsigned shift_ = 0;
  std::vector<std::size_t> ends_;
  std::vector<std::size_t> next_;
};

void sort_by_insertion(std::span<Uint128> values) {
  for (std::size_t i = 1; i < values.size(); ++i) {
    const Uint128 value = values[i];
    std::size_t place = i;
    for (; place > 0 && values[place - 1] > value; --place) values[place] = values[place - 1];
    values[place] = value;
  }
}

}  // namespace

void sort_hashes(std::span<Uint128> values) {
  if (values.size() <= kMostCompared) {
    sort_by_insertion(values);
    return;
  }
  const bool copied = values.size() <= kMostCopied;
  Buckets buckets(values, copied ? ceil_log2(values.size()) : kBitsInPlace);
  copied ? buckets.deal_from_copy(values) : buckets.deal_in_place(values);
  if (buckets.hold_one_value_each()) return;

  std::size_t begin = 0;
  for (const std::size_t end : buckets.ends()) {
    if (!copied || end - begin > kMostCompared) sort_hashes(values.subspan(begin, end - begin));
    begin = end;
  }
  if (copied) sort_by_insertion(values);  // no value leaves its small bucket
}

}  // namespace psilab
