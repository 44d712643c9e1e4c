#include <bit>

#include "costs/cuckoo.hpp"
#include "costs/pages.hpp"
#include "crypto/ot/forecast.hpp"
#include "families/oprf/binned.hpp"
#include "families/oprf/forecast.hpp"
#include "families/oprf/table_plan.hpp"

namespace psilab::oprf {
namespace {

// One look-up in a MaskIndex of so many masks. A large index is calibrated when three eighths full.
double meeting_seconds(const costs::Costs& cost, Count masks) {
  constexpr Count kLarger = 1 << 16;  // below this it is the fuller the more masks it has, as its curve shows
  const auto size = static_cast<double>(std::max<Count>(masks, 1));
  const double fullness = size / static_cast<double>(std::bit_ceil(2 * masks + 1));
  return cost("MaskIndex::meet", size) / size * (masks < kLarger ? 1 : fullness * 8 / 3);
}

}  // namespace

std::vector<ParameterSpec> binned_parameters() {
  return table_parameters("small", {kMaskBits, kGroup});
}

BinnedPlan::BinnedPlan(const Request& asked)
    : MaskPlan(asked),
      shape(table_shape(request, "sets.small", largest_query(request), request.small_sizes.size())) {}

unsigned BinnedPlan::drop_place(unsigned widest_value) {
  constexpr unsigned kMostPlaceBits = 31;  // of the largest table
  drops_place = true;
  // Two large items that hashed alike would show as equal masks, so those pairs count too.
  const unsigned enough =
      bits_to_compare(request, request.large_size, request.large_size + request.items_asked(), kFailureLog2);
  compared_bits = std::min(resolve_items(request).item_bits, enough);

  // What the code cannot hold of those bits, the bin's number must.
  const unsigned stored = widest_value - bit_length(shape.functions);
  check_width(compared_bits, stored + kMostPlaceBits);
  const Count fewest = Count{1} << (compared_bits - std::min(compared_bits, stored));
  if (shape.bins < fewest && request.parameters.get(kBins)) {
    throw BadParameter(kBins, "hashing.bins is ", shape.bins, ", too few to compare ", compared_bits,
                       " bits of each item. Raise it to at least ", fewest, ".");
  }
  shape.bins = std::max(shape.bins, fewest);

  const Item largest = hashing::PermutationHash::stored_values(shape, compared_bits);
  unsigned value_bits = 1;
  while (largest >> value_bits != 0) ++value_bits;
  return value_bits;
}

void BinnedPlan::resolve() {
  resolve_masks();
  resolve_group();
  keep_hashed_items(request, resolution);
  resolve_table(request, shape, "sets.small", largest_query(request), request.small_sizes.size(), resolution);
  if (compared_bits < resolution.item_bits) {
    add_false_matches(resolution,
                      hashing::false_matches_log2(request.large_size, request.items_asked(), compared_bits));
  }
  const Count sender = sizeof(Item) * (request.large_size + shape.bins * ot::blocks_for(code_width));
  const Count receiver = (2 * sizeof(Item) + 4 * shape.functions) * largest_query(request) + 21 * shape.bins;
  resolution.memory_bytes += std::max(sender, receiver);
}

void forecast_binned(const BinnedPlan& plan, Forecast& forecast) {
  const Request& request = plan.request;
  const costs::Costs& cost = forecast.cost;
  const Count held = request.large_size;
  forecast.pass(kLarge, kSmall, sizeof(Seed));
  const ot::Transfers base(forecast, kSmall, kLarge);
  base.set_up(plan.group_prices);
  base.extend(plan.code_width);
  const costs::Work streams = ot::making_streams(cost, plan.code_width);
  const double code_pages = cost("memory", 1 << 18);
  forecast.compute(kLarge, {streams.seconds + code_pages});
  forecast.compute(kSmall, {2 * streams.seconds + code_pages});
  forecast.compute_once(request.compressing(held, plan.compared_bits));

  const Count bins = plan.shape.bins;
  const Count blocks = ot::blocks_for(plan.code_width);
  const Count sent = held * plan.shape.functions;
  // Each mask is calibrated on four blocks, which are a cache line, and takes a row from wherever its bin is.
  // A row's further lines come sooner than its first. Half of dropping an item's place overlaps other work.
  const double coding = cost(plan.code_cost, 1) * static_cast<double>(blocks + 6) / 10;
  const double dropping = plan.drops_place ? cost("PermutationHash::stored", 1) : 0;
  const double fetching = cost("gather", bins * blocks) / static_cast<double>(bins * blocks) *
                          static_cast<double>(blocks + 8) / 8;
  const double masking = static_cast<double>(sent) * (coding + dropping / 2 + fetching) +
                         costs::locating(cost, plan.shape.functions, held);
  const double packing = cost("PackedArray::PackedArray", sent);
  const Count all_rows = bins * blocks * sizeof(Item);
  const Count message_rows =
      std::min<Count>(bins, ot::MatrixReceiver::kRowsInMessage) * blocks * sizeof(Item);
  const Count message_masks = std::min<Count>(held, kItemsInMessage) * plan.shape.functions * sizeof(Item);
  const auto pages = [&](Count bytes, Count largest) {
    return costs::pages_of_query(cost, bytes, largest, request.small_sizes.size());
  };
  forecast.for_queries(request.small_sizes, [&](Count size) {
    forecast.compute(kLarge, {cost("shuffle", held)});
    forecast.compute(kSmall, request.compressing(size, plan.compared_bits));
    forecast.pass(kSmall, kLarge, sizeof(Seed),
                  {costs::locating(cost, plan.shape.functions, size) +
                   costs::filling_cuckoo_table(cost, plan.shape.functions, size)});
    const double rows = cost("transfers", bins * blocks);
    // The large party makes its own rows of the first message while it waits for that.
    const double early = static_cast<double>(message_rows) / static_cast<double>(all_rows);
    const double own_rows = 0.4 * rows;  // it expands one stream a column, and the small party two
    forecast.compute(kLarge, {early * own_rows + pages(all_rows, all_rows) + pages(2 * message_rows, 0)});
    const double asking =
        static_cast<double>(bins) * coding + static_cast<double>(size) * dropping + 2 * cost("gather", size);
    forecast.pass(kSmall, kLarge, ot::rows(bins, plan.code_width),
                  {rows + asking + pages(5 * message_rows, 0)}, {(1 - early) * own_rows});
    forecast.compute(kLarge, {pages(2 * (std::max(message_rows, message_masks) - message_rows), 0)});
    // Entering an item, and picking it for the result, take about a look-up each.
    const double meeting = meeting_seconds(cost, size);
    forecast.compute(kSmall, {meeting * static_cast<double>(size)});
    forecast.pass(kLarge, kSmall, costs::Traffic::batched(plan.mask_bytes(sent), held, kItemsInMessage),
                  costs::threaded(masking, packing + cost("copy", 2 * sent * sizeof(Item))),
                  {meeting * static_cast<double>(sent) + packing / 2});
    forecast.compute(kSmall, {meeting * static_cast<double>(size)});
  });
}

}  // namespace psilab::oprf
