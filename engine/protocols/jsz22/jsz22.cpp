#include "costs/cuckoo.hpp"
#include "costs/pages.hpp"
#include "families/oprf/table_plan.hpp"
#include "families/unions/forecast.hpp"
#include "families/unions/handover.hpp"
#include "protocols/jsz22/parties.hpp"

namespace psilab::protocols::jsz22 {
namespace {

void forecast(const Plan& plan, costs::Forecast& forecast) {
  const costs::Costs& cost = forecast.cost;
  const Request& request = plan.request;
  const Count held = request.large_size;
  const Count bins = plan.shape.bins;
  const unions::Exchanges exchanges(forecast);
  forecast.pass(kLarge, kSmall, sizeof(Seed));
  exchanges.set_up(plan.group_prices);
  forecast.compute_once(request.compressing(held));
  forecast.compute_once({costs::locating(cost, plan.shape.functions, held) +
                         costs::filling_cuckoo_table(cost, plan.shape.functions, held) +
                         cost("gather", held) + cost("memory", bins * plan.value_bytes)});

  forecast.for_queries(request.small_sizes, [&](Count size) {
    if (size == 0) return;
    const Count tags = size * plan.shape.functions;
    forecast.compute(kSmall, {cost("shuffle", bins)});
    const Count keys = ot::permuter_key_bytes({bins, plan.value_bytes});
    forecast.compute(kSmall, {costs::pages_of_query(cost, keys, 0, request.small_sizes.size())});
    exchanges.large_sends.permute({bins, plan.value_bytes});
    forecast.compute(kSmall, request.compressing(size));
    exchanges.large_sends.multipoint(plan.oprf_shape(size), bins, tags);
    forecast.pass(kSmall, kLarge, tags * plan.tag_bytes, {}, {4 * cost("MaskIndex::meet", bins + tags)});
    exchanges.hand_over(size, plan.item_bytes, held);
  });
}

}  // namespace

Plan::Plan(const Request& asked)
    : GroupPlan(asked), shape(oprf::table_shape(request, "sets.large", request.large_size, 1)) {
  resolution = oprf::resolve_items(request);
  resolve_group();
  oprf::resolve_table(request, shape, "sets.large", request.large_size, 1, resolution);
  const Count most = largest_query(request);
  item_bytes = unions::resolve_handover(request, most, resolution);

  // An item is set against one value for each of its bins, but each tag against the whole table's.
  const Count tags = request.items_asked() * shape.functions;
  const auto bytes_against = [&](Count held) {
    const std::size_t bytes = divide_up(bits_to_compare(request, held, tags, oprf::kFalseMatchLog2 - 1), 8);
    add_false_matches(resolution, hashing::false_matches_log2(held, tags, 8 * bytes));
    return bytes;
  };
  value_bytes = bytes_against(1);
  tag_bytes = bytes_against(shape.bins);
  resolution.stored.large = shape.bins * value_bytes;
  resolution.shared_steps.setup = {"hashing"};
  const Count each = 2 * value_bytes + 2 * sizeof(Item) + oprf_shape(most).width / 8;
  resolution.memory_bytes += (Count{64} << 20) + each * (shape.bins + most * shape.functions);
}

Protocol declare() {
  return {.name = "jsz22",
          .title = "Private set union from an oblivious shuffle of the receiver's set",
          .paper =
              "Jia, Sun, Zhou, Du and Gu, Shuffle-based Private Set Union: Faster and More Secure (USENIX "
              "Security 2022)",
          .operation = Operation::kUnion,
          .learns = unions::kLearnsUnion,
          .parameters = oprf::table_parameters("large", {kGroup, unions::kItemBytes}),
          .choices = {oprf::kFunctionsChoice},
          .resolve = two_parties<Plan, Receiver, Sender>(forecast)};
}

}  // namespace psilab::protocols::jsz22
