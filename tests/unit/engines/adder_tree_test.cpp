#include <algorithm>
#include <map>

#include "models/mac/mac_models.hpp"
#include "tests/support/catch.hpp"

namespace vp_npu::test {
namespace {

using Changes = std::map<std::string, std::int64_t>;

// Unless changed: 4 units of 4 multipliers, 2 cycles through a tree, and 4 weights loaded a cycle.
Cycles tree_cycles(std::int64_t m, std::int64_t k, std::int64_t n, Changes changes = {},
                   DataType activations = DataType::kInt8, DataType weights = DataType::kInt8) {
  const Implementation model = adder_tree_mac();
  Parameters parameters = default_component(model.info).parameters;
  changes.insert({{"rows", 4},
                  {"cols", 4},
                  {"adder_levels_per_cycle", 1},
                  {"weight_load_bytes_per_cycle", 4}});
  for (const auto& [name, value] : changes) parameters.values.at(name) = value;
  CostModel costs;
  model.describe_costs(parameters, costs);
  Matmul matmul{m, n, k};
  matmul.a.type = static_cast<std::int64_t>(activations);
  matmul.b.type = static_cast<std::int64_t>(weights);
  return costs.matmul_cycles(matmul);
}

TEST_CASE("The adder tree agrees with counts on paper", "[mac]") {
  // Load, stream and tree.
  CHECK(tree_cycles(4, 4, 4) == 4 + 4 + 2);
  CHECK(tree_cycles(1, 1, 1) == 1 + 1 + 2);
  CHECK(tree_cycles(4, 4, 4, {}, DataType::kFp16) == 4 + 8 + 2);
  CHECK(tree_cycles(4, 4, 4, {}, DataType::kInt8, DataType::kInt4) == 2 + 4 + 2);
  CHECK(tree_cycles(4, 4, 4, {{"adder_levels_per_cycle", 2}}) == 4 + 4 + 1);
  CHECK(tree_cycles(4, 4, 4, {{"rows", 5}}) == 4 + 4 + 3);
  CHECK(tree_cycles(4, 1, 4, {{"rows", 1}}) == 1 + 4);
  // Four folds, bound by their rows and then by their loads.
  CHECK(tree_cycles(10, 8, 8) == 4 + 4 * 10 + 2);
  CHECK(tree_cycles(1, 8, 8) == 4 * 4 + 1 + 2);
  // The second fold has one row of weights.
  CHECK(tree_cycles(1, 5, 4) == 4 + 1 + 1 + 2);
  // The second sweep waits for its weights.
  CHECK(tree_cycles(3, 4, 4, {{"accumulator_rows", 2}}) == 4 + 4 + 1 + 2);
  CHECK(tree_cycles(0, 4, 4) == 0);
}

// A fold's weights may load once the fold before it has taken its own from the spare registers.
Cycles fold_by_fold(std::int64_t m, std::int64_t k, std::int64_t n, std::int64_t accumulators) {
  Cycles started = 0;
  Cycles finished = 0;
  for (std::int64_t rows = m; rows > 0; rows -= accumulators) {
    for (std::int64_t cols = n; cols > 0; cols -= 4) {
      for (std::int64_t terms = k; terms > 0; terms -= 4) {
        const std::int64_t weights =
            std::min<std::int64_t>(cols, 4) * std::min<std::int64_t>(terms, 4);
        started = std::max(finished, started + ceil_div(weights, 4));
        finished = started + std::min(rows, accumulators);
      }
    }
  }
  return finished + 2;
}

TEST_CASE("The adder tree's formula equals a walk over its folds", "[mac]") {
  for (const std::int64_t accumulators : {1, 3, 32}) {
    for (std::int64_t shape = 0; shape < 1000; ++shape) {
      const std::int64_t m = shape / 100 + 1, k = shape / 10 % 10 + 1, n = shape % 10 + 1;
      CAPTURE(m, k, n, accumulators);
      REQUIRE(tree_cycles(m, k, n, {{"accumulator_rows", accumulators}}) ==
              fold_by_fold(m, k, n, accumulators));
    }
  }
}

}  // namespace
}  // namespace vp_npu::test
