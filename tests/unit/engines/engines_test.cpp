#include <algorithm>
#include <numeric>

#include "models/numerics/number_formats.hpp"
#include "tests/support/property.hpp"
#include "tests/unit/engines/engine_bench.hpp"
#include "tests/unit/engines/scale_sim_cycles.hpp"

namespace vp_npu::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr std::int64_t kSramBytes = 512 * kKiB;

Operand matrix(std::int64_t address, DataType type, std::int64_t cols) {
  return {address, static_cast<std::int64_t>(type), bytes_of(type, cols)};
}

Matmul gemm(std::int64_t m, std::int64_t k, std::int64_t n, DataType activations = DataType::kInt8,
            DataType weights = DataType::kInt8) {
  Matmul matmul{m, n, k};
  matmul.a = matrix(0, activations, k);
  matmul.b = matrix(128 * kKiB, weights, n);
  matmul.out = matrix(256 * kKiB, DataType::kFp16, n);
  return matmul;
}

Vector elementwise(std::int64_t rows, std::int64_t cols, DataType type = DataType::kFp16) {
  return {rows, cols, matrix(0, type, cols), matrix(0, type, cols), matrix(64 * kKiB, type, cols)};
}

CostModel costs_of(const Implementation& model, const Settings& settings = {}) {
  const Role role = model.info.role;
  CostModel costs;
  model.describe_costs(engine_hardware(role, settings)[role].parameters, costs);
  return costs;
}

Cycles mac_cycles(const Matmul& matmul, const Settings& settings = {}) {
  return costs_of(systolic_mac(), settings).matmul_cycles(matmul);
}

TEST_CASE("The systolic array reproduces SCALE-Sim", "[mac]") {
  for (std::size_t i = 0; i < kScaleSimArrays.size(); ++i) {
    const ScaleSimArray& array = kScaleSimArrays[i];
    const Settings settings{{"dataflow", std::string(array.dataflow)},
                            {"rows", array.rows},
                            {"cols", array.cols},
                            {"overlap_weight_load", false},
                            {"weight_load_bytes_per_cycle", array.cols}};
    for (const auto& [m, k, n, cycles] : kScaleSimGemms) {
      CAPTURE(i, m, k, n);
      CHECK(mac_cycles(gemm(m, k, n), settings) == cycles[i] + 1);
    }
  }
}

TEST_CASE("The systolic array agrees with counts on paper", "[mac]") {
  // The last of 4 inputs reaches the far corner 3 + 3 cycles after it enters.
  const Settings small{
      {"dataflow", std::string("os")}, {"rows", std::int64_t{4}}, {"cols", std::int64_t{4}}};
  CHECK(mac_cycles(gemm(4, 4, 4), small) == 10);
  CHECK(mac_cycles(gemm(8, 4, 8), small) == 4 * 4 + 6);

  // 64 x 64 int8 weights load in 16 cycles, and a wavefront crosses the array in 126.
  CHECK(mac_cycles(gemm(100, 128, 128)) == 16 + 4 * 100 + 126);
  CHECK(mac_cycles(gemm(100, 128, 128, DataType::kFp16)) == 16 + 4 * 200 + 126);
  CHECK(mac_cycles(gemm(100, 128, 128, DataType::kFp32)) == 16 + 4 * 400 + 126);
  CHECK(mac_cycles(gemm(0, 128, 128)) == 0);

  // A single row waits for the weights, at their unpacked width.
  Matmul decode = gemm(1, 128, 128, DataType::kInt8, DataType::kInt4);
  CHECK(mac_cycles(decode) == 4 * 8 + 1 + 126);
  decode.unpack_type = static_cast<std::int64_t>(DataType::kFp16);
  CHECK(mac_cycles(decode) == 4 * 32 + 1 + 126);

  // 100 rows on 8 accumulators are 13 sweeps, each bound by its loads; the last has 4 rows.
  CHECK(mac_cycles(gemm(100, 128, 128), {{"accumulator_rows", std::int64_t{8}}}) ==
        13 * 4 * 16 + 4 + 126);
}

TEST_CASE("A MATMUL reports its work", "[mac]") {
  EngineBench bench(engine_hardware(Role::kMac, {{"accumulator_rows", std::int64_t{64}}}));
  Matmul matmul = gemm(128, 64, 192, DataType::kFp16);
  const Outcome plain = bench.run(kMacQueue, Opcode::kMatmul, matmul);
  CHECK(plain.cycles == 16 + 3 * 256 + 126);
  CHECK(plain.work.compute_cycles == plain.cycles);
  CHECK(plain.work.macs == 128 * 64 * 192);
  CHECK(plain.work.peak_mac_cycles == 128 * 64 * 192 / 2048.0);
  // `a` once per column fold, `b` once per sweep, `out` once.
  CHECK(plain.work.sram_bytes == 3 * 128 * 64 * 2 + 2 * 64 * 192 + 128 * 192 * 2);
  CHECK(plain.work.sram_end == 256 * kKiB + 128 * 192 * 2);

  matmul.band = {1, 0, 0};
  const Outcome causal = bench.run(kMacQueue, Opcode::kMatmul, matmul);
  CHECK(causal.cycles == plain.cycles);
  CHECK(causal.work.macs == 128 * 129 / 2 * 64);
  matmul.band_on_a = 1;
  CHECK(bench.run(kMacQueue, Opcode::kMatmul, matmul).work.macs == (64 * 65 / 2 + 64 * 64) * 192);
}

TEST_CASE("The vector unit charges by lanes, operation and type", "[vector]") {
  const auto cycles = [](Opcode opcode, const Vector& vector, const Settings& settings = {}) {
    return costs_of(simd_vector(), settings).vector_cycles(opcode, vector);
  };
  const Vector tile = elementwise(10, 300);  // 3 vectors a row
  CHECK(cycles(Opcode::kAdd, tile) == 8 + 30);
  CHECK(cycles(Opcode::kAdd, tile, {{"lanes", std::int64_t{32}}}) == 8 + 100);
  CHECK(cycles(Opcode::kAdd, tile, {{"startup_cycles", std::int64_t{0}}}) == 30);
  CHECK(cycles(Opcode::kSilu, tile) == 8 + 30 * (3 + 2 * 2));
  CHECK(cycles(Opcode::kSilu, tile, {{"function_steps", std::int64_t{5}}}) == 8 + 30 * (3 + 2 * 5));
  CHECK(cycles(Opcode::kRmsNorm, tile) == 8 + 30 * 3 + 7);

  Vector wide = elementwise(10, 300, DataType::kFp32);
  CHECK(cycles(Opcode::kAdd, wide) == 8 + 60);
  CHECK(cycles(Opcode::kAdd, wide, {{"wide_step_cycles", std::int64_t{4}}}) == 8 + 120);
  wide.c = wide.b;
  wide.width = 128;
  wide.accumulate = 1;
  CHECK(cycles(Opcode::kSoftmaxStep, wide) == 8 + 60 * 5 + 20 + 2 * 7);

  Vector quantise = tile;
  quantise.out.scale_type = tile.a.type;
  CHECK(cycles(Opcode::kConvert, quantise) == 8 + 30 * 3 + 7);
  quantise.out.zero_points = 1;
  CHECK(cycles(Opcode::kConvert, quantise) == 8 + 30 * 4 + 7);

  CHECK(cycles(Opcode::kLayerNorm, tile) == 8 + 30 * 5 + 2 * 7);
  CHECK(cycles(Opcode::kSample, tile) == 8 + 30 * (9 + 2 * 2) + 7);
  Vector top = tile;
  top.width = 8;  // 6 stages sort eight values, and 4 merge two such runs
  CHECK(cycles(Opcode::kTopK, top) == 8 + 30 * 2 * (6 + 4) + 4 * 7);
  top.accumulate = 1;
  CHECK(cycles(Opcode::kTopK, top) == 8 + 30 * 2 * (6 + 4) + 10 * 2 * 4 + 4 * 7);
}

TEST_CASE("Engines take the same time whether or not data moves", "[engines]") {
  EngineBench timing(engine_hardware());
  EngineBench functional(moving_data());
  CHECK(timing.sram_data() == nullptr);
  const std::vector<float> inputs{1, 2, 3, 4};
  encode_elements(DataType::kFp16, inputs.data(), 4, functional.system.data());
  // Squares a 2 x 2 matrix and adds the matrix to that.
  const auto program = [](EngineBench& bench) {
    const Operand x = matrix(0, DataType::kFp16, 2);
    const Operand y = matrix(64, DataType::kFp16, 2);
    return std::vector<Cycles>{
        bench.run(kFirstDmaQueue, Opcode::kLoad, Transfer{8, 1, 1}).cycles,
        bench.run(kMacQueue, Opcode::kMatmul, Matmul{2, 2, 2, y, x, x}).cycles,
        bench.run(kVectorQueue, Opcode::kAdd, Vector{2, 2, y, y, x}).cycles,
        bench.run(kFirstDmaQueue, Opcode::kStore, Transfer{8, 1, 1, {64}, {100}}).cycles};
  };
  CHECK(program(timing) == program(functional));
  std::vector<float> results(4);
  decode_elements(DataType::kFp16, &functional.system[100], 4, results.data());
  CHECK(results == std::vector<float>{8, 12, 18, 26});
}

TEST_CASE("Empty commands take no time, and bad ones are faults", "[engines]") {
  EngineBench bench(moving_data());
  for (const Outcome& empty : {bench.run(kMacQueue, Opcode::kMatmul, Matmul{4, 4, 0}),
                               bench.run(kVectorQueue, Opcode::kAdd, Vector{0, 4}),
                               bench.run(kFirstDmaQueue, Opcode::kLoad, Transfer{64, 0, 1})}) {
    CHECK(empty.fault_code() == VP_NPU_FAULT_NONE);
    CHECK(empty.cycles == 0);
  }
  for (const Outcome& bad : {bench.run(kMacQueue, Opcode::kMatmul, Matmul{4, INT64_MAX, 4}),
                             bench.run(kMacQueue, Opcode::kMatmul, Matmul{4, 4, 4}),
                             bench.run(kMacQueue, Opcode::kAdd, elementwise(1, 1)),
                             bench.run(kVectorQueue, Opcode::kRotary, elementwise(1, 8))}) {
    CHECK(bad.fault_code() == VP_NPU_FAULT_BAD_COMMAND);
  }

  Vector at_the_end = elementwise(2, 8);
  at_the_end.out.address = kSramBytes - 32;
  CHECK(bench.run(kVectorQueue, Opcode::kAdd, at_the_end).work.sram_end == kSramBytes);
  ++at_the_end.out.address;
  for (const Outcome& outside :
       {bench.run(kVectorQueue, Opcode::kAdd, at_the_end),
        bench.run(kMacQueue, Opcode::kMatmul, gemm(1, 1024, 1024)),
        bench.run(kFirstDmaQueue, Opcode::kLoad, Transfer{64, 1, 1, {}, {-8}}),
        bench.run(kFirstDmaQueue, Opcode::kCopy, Transfer{64, 2, 1, {0, kSramBytes}})}) {
    CHECK(outside.fault_code() == VP_NPU_FAULT_OUT_OF_RANGE);
    CHECK(contains(outside.fault_text(), "SRAM's 524288 bytes"));
  }
  CHECK(bench.tiles.empty());
}

TEST_CASE("DMA moves any shape, and a COPY may overlap its source", "[dma]") {
  EngineBench bench(moving_data());
  std::uint8_t* sram = bench.sram_data();
  check_property(150, [&] {
    const auto side = [] { return Endpoint{pick(0, 60), pick(0, 30), pick(0, 150)}; };
    const Transfer transfer{pick(1, 20), pick(1, 4), pick(1, 3), side(), side()};
    const auto opcode = pick_one<Opcode>({Opcode::kLoad, Opcode::kStore, Opcode::kCopy});
    constexpr std::size_t kUsed = 512;
    std::iota(sram, sram + kUsed, 0);
    std::iota(bench.system.begin(), bench.system.end(), 77);
    const std::uint8_t* from = opcode == Opcode::kLoad ? bench.system.data() : sram;
    const std::uint8_t* to = opcode == Opcode::kStore ? bench.system.data() : sram;
    Bytes expected(to, to + kUsed);
    const std::int64_t bytes = transfer.run_bytes * transfer.rows * transfer.planes;
    for (std::int64_t i = 0; i < bytes; ++i) {
      const auto address = [&, run = i / transfer.run_bytes](const Endpoint& end) {
        return end.address + run / transfer.rows * end.plane_pitch +
               run % transfer.rows * end.row_pitch + i % transfer.run_bytes;
      };
      expected[address(transfer.to)] = from[address(transfer.from)];
    }
    const Work work = bench.run(kFirstDmaQueue, opcode, transfer).work;
    RC_ASSERT(Bytes(to, to + kUsed) == expected);
    RC_ASSERT(work.dram_read_bytes == (opcode == Opcode::kLoad ? bytes : 0));
    RC_ASSERT(work.dram_write_bytes == (opcode == Opcode::kStore ? bytes : 0));
    RC_ASSERT(work.sram_bytes == (opcode == Opcode::kCopy ? 2 * bytes : bytes));
  });
}

TEST_CASE("DMA pays its set-up, then the slower of its width and the memory", "[dma]") {
  const Settings settings{{"bytes_per_cycle", std::int64_t{32}}, {"setup_cycles", std::int64_t{5}}};
  EngineBench bench(engine_hardware(Role::kDma, settings));
  const auto load = [&](const Transfer& transfer) {
    return bench.run(kFirstDmaQueue, Opcode::kLoad, transfer).cycles;
  };
  const Transfer dense{40, 16, 1, {0, 40}, {0, 40}};
  CHECK(load(dense) == 5 + 20);
  CHECK(load({40, 16, 1, {0, 100}, {0, 40}}) == 5 + 16 * 2);
  bench.memory_waits = 12;
  CHECK(load(dense) == 5 + 20);
  bench.memory_annotates = 30;
  CHECK(load(dense) == 5 + 12 + 30);
  REQUIRE(bench.tiles.size() == 5);
  CHECK(bench.tiles.front().empty());  // the one probe

  const CostModel costs = costs_of(strided_dma(), settings);
  CHECK(costs.dma_setup_cycles + costs.dma_cycles({40, 16, 40}) == 5 + 20);
}

TEST_CASE("GATHER follows its indices and checks them", "[dma]") {
  EngineBench timing(engine_hardware());
  EngineBench bench(moving_data());
  std::iota(bench.system.begin(), bench.system.end(), 0);
  std::uint8_t* sram = bench.sram_data();
  const Transfer gather{2, 1, 3, {10, 0, 20}, {0, 0, 2}, 100, 8};
  const auto run = [&](std::int32_t last_index) {
    encode_int32(7, sram + 100);
    encode_int32(0, sram + 104);
    encode_int32(last_index, sram + 108);
    return bench.run(kFirstDmaQueue, Opcode::kGather, gather);
  };
  CHECK(run(3).cycles == timing.run(kFirstDmaQueue, Opcode::kGather, gather).cycles);
  CHECK(Bytes(sram, sram + 6) == Bytes{150, 151, 10, 11, 70, 71});
  CHECK(run(8).fault_code() == VP_NPU_FAULT_OUT_OF_RANGE);
  CHECK(contains(run(-1).fault_text(), "plane 2 has the index -1"));

  // A LOAD that follows uses no indices.
  bench.run(kFirstDmaQueue, Opcode::kLoad, gather);
  CHECK(Bytes(sram, sram + 6) == Bytes{10, 11, 30, 31, 50, 51});
}

TEST_CASE("A memory that fails or knows no tiles is a fault", "[dma]") {
  EngineBench bench(engine_hardware());
  bench.memory_knows_tiles = false;
  const Outcome plain = bench.run(kFirstDmaQueue, Opcode::kLoad, Transfer{64, 1, 1});
  CHECK(plain.fault_code() == VP_NPU_FAULT_MEMORY_ERROR);
  CHECK(contains(plain.fault_text(), "tile transport"));

  bench.memory_knows_tiles = true;
  const Outcome outside = bench.run(kFirstDmaQueue, Opcode::kStore, Transfer{64, 1, 1, {}, {4090}});
  CHECK(outside.fault_code() == VP_NPU_FAULT_MEMORY_ERROR);
  CHECK(contains(outside.fault_text(), "0xffa"));
}

}  // namespace
}  // namespace vp_npu::test
