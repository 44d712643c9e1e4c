#include "calibration/stopwatch.hpp"
#include "core/random.hpp"
#include "crypto/groups/gls254.hpp"
#include "crypto/groups/gls254_sums.hpp"
#include "crypto/groups/oprf.hpp"

namespace psilab::calibration {
namespace {

namespace curve = groups::gls254;

// Sizes count the entries of one of the table's windows.
void time_multiples(Stopwatch& watch, const groups::Point& point, unsigned window) {
  const std::size_t entries = std::size_t{1} << window;
  std::optional<curve::SumTable> table;
  watch.once("SumTable::of_multiples", entries,
             [&] { table = curve::SumTable::of_multiples(point, window); });
  std::vector<groups::Point> sums(256);
  const auto multiply = [&] {
    curve::Terms terms;
    for (const curve::Residue& residue : curve::random_residues(sums.size()))
      table->select(residue.limbs, terms);
    curve::add_up(terms, sums);
  };
  watch.time("SumTable multiple", entries, multiply, sums.size());
}

}  // namespace

void time_groups(Stopwatch& watch) {
  for (const std::string& name : groups::group_names()) {
    const groups::Group& group = groups::find_group(name);
    const groups::Scalar scalar = group.random_scalar();
    const bool is_gls254 = &group == &curve::group();
    const std::vector<Item> items = random_words<Item>(is_gls254 ? groups::kPointsInTask : 32);
    std::vector<groups::Point> points(items.size());
    watch.time(name + " mask", items.size(), [&] { group.hash_and_multiply(items, scalar, points); });
    watch.time(name + " raise", items.size(), [&] { group.multiply(points, scalar, points); });
    if (!is_gls254) continue;
    watch.time("gls254::unpack", points.size(), [&] { keep(curve::unpack(points)); });
    for (const unsigned window : {1, 4, 7, 10, 13}) time_multiples(watch, points.front(), window);
  }
}

}  // namespace psilab::calibration
