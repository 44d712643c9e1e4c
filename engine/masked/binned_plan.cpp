#include "hashing/capacity.hpp"
#include "masked/binned.hpp"

namespace psilab::masked {
namespace {

using protocols::BadParameter;

constexpr Count kMostBins = Count{1} << 31;

double queries_log2(const Request& request) {
  return std::log2(std::max<double>(1, static_cast<double>(request.small_sizes.size())));
}

}  // namespace

std::vector<protocols::ParameterSpec> binned_parameters() {
  using enum protocols::ParameterType;
  return {{"hashing.functions", kCount, "Hash functions of the small party's cuckoo table (h). Auto: 3.", 2,
           hashing::kMaxFunctions},
          {"hashing.bins", kCount,
           "Bins of that table. Auto: the fewest that fail less than once in 2^40 runs.", 2, kMostBins},
          {"hashing.max_evictions", kCount, "Evictions after which an insertion fails. Auto: 1024.", 1,
           Count{1} << 20},
          mask_bits_parameter(),
          group_parameter()};
}

hashing::CuckooShape binned_shape(const Request& request) {
  const protocols::Parameters& given = request.parameters;
  hashing::CuckooShape shape;
  shape.functions = static_cast<unsigned>(given.get<Count>("hashing.functions").value_or(3));
  shape.max_evictions = given.get<Count>("hashing.max_evictions").value_or(shape.max_evictions);
  const Count items = largest_query(request);
  if (const std::optional<Count> bins = given.get<Count>("hashing.bins")) {
    shape.bins = *bins;
    if (shape.bins < std::max<Count>(items, shape.functions)) {
      throw BadParameter("hashing.bins", "hashing.bins is ", shape.bins, ", too few for ", items,
                         " items under ", shape.functions, " functions. Raise it, or leave it out.");
    }
    return shape;
  }
  shape.bins = hashing::cuckoo_bins(shape, items, kFailureLog2 - queries_log2(request));
  if (shape.bins == 0 || shape.bins > kMostBins) {
    throw BadParameter("sets.small", "No table of up to 2^31 bins holds ", items, " items at 2^-40 with ",
                       shape.functions, " functions and ", shape.max_evictions,
                       " evictions. Lower sets.small, or raise hashing.functions or hashing.max_evictions.");
  }
  return shape;
}

Resolution resolve_binned(const Request& request, const BinnedPlan& plan) {
  Resolution resolution = resolve_items(request);
  resolve_group(request, resolution);
  resolve_masks(request, resolution);
  const hashing::CuckooShape& shape = plan.shape;
  resolution.parameters.set("hashing.functions", Count{shape.functions});
  resolution.parameters.set("hashing.bins", shape.bins);
  resolution.parameters.set("hashing.max_evictions", shape.max_evictions);
  add_hashing_failure(resolution,
                      hashing::cuckoo_failure_log2(shape, largest_query(request)) + queries_log2(request));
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
