#include "masked/binned.hpp"
#include "masked/table_plan.hpp"

namespace psilab::masked {

std::vector<protocols::ParameterSpec> binned_parameters() {
  std::vector<protocols::ParameterSpec> specs = table_parameters("small");
  specs.push_back(mask_bits_parameter());
  specs.push_back(group_parameter());
  return specs;
}

hashing::CuckooShape binned_shape(const Request& request) {
  return table_shape(request, "sets.small", largest_query(request), request.small_sizes.size());
}

Resolution resolve_binned(const Request& request, const BinnedPlan& plan) {
  Resolution resolution = resolve_items(request);
  resolve_group(request, resolution);
  resolve_masks(request, resolution);
  const hashing::CuckooShape& shape = plan.shape;
  resolve_table(shape, largest_query(request), request.small_sizes.size(), resolution);
  if (plan.compared_bits < resolution.item_bits) {
    add_false_matches(resolution, hashing::false_matches_log2(request.large_size, request.items_asked(),
                                                              plan.compared_bits));
  }
  const Count sender = sizeof(Item) * (request.large_size + shape.bins * ot::blocks_for(plan.code_width));
  const Count receiver = (2 * sizeof(Item) + 4 * shape.functions) * largest_query(request) + 21 * shape.bins;
  resolution.memory_bytes += std::max(sender, receiver);
  return resolution;
}

std::vector<protocols::Role> binned_roles(BinnedPlan (*plan)(const Request&)) {
  return {{"large",
           [plan](const Request& request, Session session) {
             return std::make_unique<BinnedSender>(request, session, plan(request));
           }},
          {"small", [plan](const Request& request, Session session) {
             return std::make_unique<BinnedReceiver>(request, session, plan(request));
           }}};
}

}  // namespace psilab::masked
