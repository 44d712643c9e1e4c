#include "dopsi_poly/small_runs.hpp"

namespace psilab::protocols::dopsi_poly {
namespace {

TEST(PolyPlan, AutoKeepsItsGuaranteesAtEveryScale) {
  for (const Count servers : {1, 5, 300, 1024, 8192}) {
    for (const auto& [large, small] :
         {std::pair{1 << 4, 1}, {1 << 16, 2048}, {1 << 20, 2048}, {1 << 22, 100'000}}) {
      for (const double bandwidth : {0.0, 1e6}) {
        Request request = request_of({{servers, static_cast<Count>(large)}}, {static_cast<Count>(small)}, {});
        request.bandwidth = bandwidth;
        const Plan plan = make_plan(request);
        SCOPED_TRACE(text(servers, " x ", large, " x ", small));
        EXPECT_GE(plan.margins.flooding_bits, 40);
        EXPECT_LE(plan.guarantees.error_bound_log2, -40);
        EXPECT_LE(std::log2(plan.ring.modulus()) + std::log2(plan.ring.special_prime),
                  bfv::max_modulus_bits(plan.ring.degree));
        // Each asked item meets the items of its bin on every server, which have one element in p^4.
        const double met = static_cast<double>(servers) * large * plan.cuckoo.functions /
                           static_cast<double>(plan.cuckoo.bins);
        EXPECT_GE(plan.guarantees.false_matches_log2,
                  std::log2(small * met) - 4 * std::log2(plan.ring.plain_modulus()));
      }
    }
  }
}

TEST(PolyPlan, TheLinkPicksTheFormAndTheServersTheRing) {
  Request request = request_of({{8192, 1 << 20}}, {2048}, {});
  EXPECT_EQ(make_plan(request).circuit.depth, 0);
  request.bandwidth = 2e8;
  const Plan slow = make_plan(request);
  EXPECT_EQ(slow.circuit.depth, 2);
  EXPECT_EQ(slow.ring.degree, 32768);
  EXPECT_LT(make_plan(request_of({{2, 1000}}, {10}, {})).ring.degree, 32768);
}

// Such a run was measured at 1.6 GB, most of it the batch of shares that each contributor works on.
TEST(PolyPlan, TheMemoryOfOneProcessCoversAllContributors) {
  Request request = request_of({{110, 1900}}, {12}, {});
  request.servers.live = 1;
  const Count bytes = resolution_of(request, make_plan(request)).servers.value().together_memory_bytes;
  EXPECT_GT(bytes, 1'600'000'000);
  EXPECT_LT(bytes, 3'200'000'000);
}

TEST(PolyPlan, ContributorsFollowTheThresholdAndCountInTheBound) {
  const auto contributors = [](Count servers, Count threshold) {
    return Contributors::needed(servers, threshold, -44);
  };
  EXPECT_EQ(contributors(8192, 4096).count, 44);
  EXPECT_EQ(contributors(5, 3).count, 3);
  EXPECT_EQ(contributors(5, 6).count, 6);
  EXPECT_EQ(contributors(8192, 2).count, 2);
  EXPECT_EQ(contributors(8192, 2).all_corrupt_log2, kNever);
  for (const Count threshold : {800, 4096, 7373, 8192}) {
    // C(threshold - 1, count) / C(servers, count)
    const auto chance_log2 = [&](double count) {
      const auto corrupt = static_cast<double>(threshold - 1);
      return (std::lgamma(corrupt + 1) - std::lgamma(corrupt + 1 - count) - std::lgamma(8193) +
              std::lgamma(8193 - count)) /
             std::log(2);
    };
    const auto [count, all_corrupt_log2] = contributors(8192, threshold);
    EXPECT_GT(chance_log2(static_cast<double>(count - 1)), -44);
    EXPECT_TRUE(count == threshold ||
                std::abs(all_corrupt_log2 - chance_log2(static_cast<double>(count))) < 1e-6);
    EXPECT_LE(all_corrupt_log2, -44);
  }

  const auto bound = [](KeySource keys) {
    return std::exp2(
        make_plan(request_of({{8192, 16}}, {8}, {kKeys.is(keys), kFunctions.is(3), kRingDegree.is(32768)}))
            .guarantees.error_bound_log2);
  };
  EXPECT_NEAR(std::log2(bound(KeySource::kDistributed) - bound(KeySource::kDealer)),
              contributors(8192, 4096).all_corrupt_log2, 0.01);
}

TEST(PolyPlan, ARefusalNamesItsKeyAndARemedy) {
  const auto refusal = [](Count servers, Count large, const Parameters& parameters) {
    try {
      make_plan(request_of({{servers, large}}, {2048}, parameters));
    } catch (const BadParameter& fault) {
      return fault.key() + ": " + fault.what();
    }
    return std::string();
  };
  EXPECT_CONTAINS(refusal(4, 99, {kRingDegree.is(9000)}),
                  "fhe.ring_degree: fhe.ring_degree is 9000. Give a power of two");
  EXPECT_CONTAINS(refusal(1024, 99, {kRingDegree.is(16384)}),
                  "fhe.ring_degree: fhe.ring_degree is 16384, where 128-bit");
  EXPECT_CONTAINS(refusal(4, 99, {kPlainModulus.is(65537)}),
                  "fhe.plain_modulus: fhe.plain_modulus is 65537, but");
  EXPECT_CONTAINS(refusal(1024, 99, {kLimbs.is(5)}), "fhe.towers: fhe.towers is 5");
  EXPECT_CONTAINS(refusal(4, 99, {kLimbs.is(18)}), "fhe.towers: fhe.towers is 18");
  EXPECT_CONTAINS(refusal(1 << 16, 1 << 20, {kForm.is(Form::kLean)}), "options.form: ");
  EXPECT_CONTAINS(refusal(1 << 20, 99, {}), "servers: ");
}

}  // namespace
}  // namespace psilab::protocols::dopsi_poly
