#include <vector>

#include "models/arch/isa/band.hpp"
#include "tests/unit/numerics/kernel_memory.hpp"

namespace vp_npu::test {
namespace {

TEST_CASE("A band's visible elements are counted exactly", "[kernels]") {
  check_property(300, [] {
    const Band band = any_band();
    const Index rows = pick(0, 40);
    const Index cols = pick(1, 40);
    RC_ASSERT(visible_elements(band, rows, cols) ==
              sum_over(rows * cols, [&](Index i) { return sees(band, i / cols, i % cols); }));
  });
}

// With a `b` from `layout`.
bool multiplies(Index m, Index b_rows, Index b_cols, Operand (Memory::*layout)(Index, Index)) {
  Memory memory;
  const bool transposed = pick(0, 1) != 0;
  Matmul matmul{m, transposed ? b_rows : b_cols, transposed ? b_cols : b_rows};
  matmul.accumulate = pick(0, 1);
  matmul.b_transposed = transposed;
  matmul.band = any_band();  // changes no value
  matmul.a = memory.any_layout(m, matmul.k);
  matmul.b = (memory.*layout)(b_rows, b_cols);
  matmul.out = memory.fp32(m, matmul.n, noise(1));
  memory.fill(matmul.a, m, matmul.k, noise(2));
  memory.fill(matmul.b, b_rows, b_cols, noise(3));
  compute_matmul(matmul, memory.bytes.data());
  const Formula product = [&](Index row, Index col) {
    return matmul.accumulate * noise(1)(row, col) + sum_over(matmul.k, [&](Index i) {
             return memory.at(matmul.a, row, i) *
                    (transposed ? memory.at(matmul.b, col, i) : memory.at(matmul.b, i, col));
           });
  };
  return memory.holds(matmul.out, m, matmul.n, product, 1e-5 * matmul.k);
}

TEST_CASE("MATMUL equals the sum of products for every layout", "[kernels]") {
  check_on_every_target(60, [] {
    RC_ASSERT(multiplies(pick(1, 9), pick(1, 20), pick(1, 120), &Memory::any_layout));
  });
}

TEST_CASE("MATMUL of one row takes packed weights of every type", "[kernels]") {
  check_on_every_target(
      200, [] { RC_ASSERT(multiplies(1, pick(1, 11), 16 * pick(1, 12), &Memory::packed_layout)); });
}

TEST_CASE("MATMUL spans several panels of a and slices of b", "[kernels]") {
  check_on_every_target(6, [] {
    RC_ASSERT(multiplies(pick(128, 131), pick(1, 5), pick(1, 20), &Memory::any_layout));
    RC_ASSERT(multiplies(pick(1, 5), pick(33, 40), pick(250, 270), &Memory::packed_layout));
  });
}

TEST_CASE("MATMUL works in place, with weights converted to the unpack type", "[kernels]") {
  on_every_target([] {
    for (const Index rows : {1, 130}) {
      Memory memory;
      Matmul matmul{rows, 16, 16};
      matmul.out = matmul.a = memory.fp32(rows, 16, noise(1));
      matmul.b =
          memory.fp32(16, 16, [](Index row, Index col) { return row + col == 15 ? 2.4 : 0.3; });
      matmul.unpack_type = code(DataType::kInt8);
      compute_matmul(matmul, memory.bytes.data());
      CHECK(memory.holds(matmul.out, rows, 16,
                         [](Index row, Index col) { return 2 * noise(1)(row, 15 - col); }));
    }
  });
}

}  // namespace
}  // namespace vp_npu::test
