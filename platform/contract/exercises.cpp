#include "platform/contract/exercises.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <random>

#include "models/numerics/number_formats.hpp"

namespace vp_npu::contract {
namespace {

constexpr std::int64_t kImageBytes = 0x8000;
constexpr std::int64_t kA = 0;
constexpr std::int64_t kB = 0x2000;
constexpr std::int64_t kOut = 0x5000;
constexpr std::int64_t kScalesOfA = 0x7000;
constexpr std::int64_t kScalesOfB = 0x7800;

using Values = std::vector<float>;

// An image is loaded into the SRAM, some code runs, and the SRAM is stored behind the image. So a
// stray write shows too.
class Sketch {
 public:
  Sketch() {
    for (std::uint8_t& byte : input_) byte = random_();
    memory = sram = input_;
  }

  // As the code should leave them.
  Bytes memory, sram;

  void give(std::int64_t address, DataType type, const Values& values) {
    for (Bytes* image : {&input_, &memory, &sram})
      encode_elements(type, values.data(), values.size(), &(*image)[address]);
  }

  Values give_integers(std::int64_t address, DataType type, std::int64_t count) {
    Values values(count);
    for (float& value : values) value = static_cast<float>(random_() % 256) - 128;
    give(address, type, values);
    return values;
  }

  Values give_scales(std::int64_t address, std::int64_t count) {
    Values values(count);
    for (float& value : values) value = std::ldexp(0.5F, static_cast<int>(random_() % 3));
    give(address, DataType::kFp16, values);
    return values;
  }

  void expect_out(const Values& values) {
    encode_elements(DataType::kFp32, values.data(), values.size(), &sram[kOut]);
  }

  Exercise finish(const std::string& what, const std::string& code) {
    input_.resize(2 * kImageBytes);
    memory.insert(memory.end(), sram.begin(), sram.end());
    const std::string framed = fmt::format(
        "LOAD run_bytes={0} rows=1 planes=1 from.address=r1\nWAIT\n{1}\nWAIT\n"
        "STORE run_bytes={0} rows=1 planes=1 to.address=r1+{0}",
        kImageBytes, code);
    return {{what, framed, input_}, memory};
  }

 private:
  std::mt19937 random_{1};
  Bytes input_ = Bytes(kImageBytes);
};

Exercise plain_product(std::int64_t m, std::int64_t k, std::int64_t n, DataType type) {
  Sketch sketch;
  const Values a = sketch.give_integers(kA, type, m * k);
  const Values b = sketch.give_integers(kB, type, k * n);
  Values out(m * n);
  for (std::int64_t at = 0; at < m * n; ++at) {
    for (std::int64_t i = 0; i < k; ++i) out[at] += a[at / n * k + i] * b[i * n + at % n];
  }
  sketch.expect_out(out);
  return sketch.finish(
      fmt::format("a {} MATMUL of {} by {} by {}", name_of(type), m, k, n),
      fmt::format("MATMUL m={} k={} n={} a.address={} a.type={type} a.pitch={} b.address={} "
                  "b.type={type} b.pitch={} out.address={} out.type=fp32 out.pitch={}",
                  m, k, n, kA, bytes_of(type, k), kB, bytes_of(type, n), kOut, 4 * n,
                  fmt::arg("type", name_of(type))));
}

Exercise scaled_product() {
  Sketch sketch;
  const Values a = sketch.give_integers(kA, DataType::kInt8, 9 * 48);
  const Values b = sketch.give_integers(kB, DataType::kInt8, 10 * 48);
  const Values a_scales = sketch.give_scales(kScalesOfA, 9 * 3);
  const Values b_scales = sketch.give_scales(kScalesOfB, 10);
  Values out = sketch.give_integers(kOut, DataType::kFp32, 9 * 10);
  for (int at = 0; at < 9 * 10; ++at) {
    const int row = at / 10;
    const int col = at % 10;
    for (int i = 0; i < 48; ++i)
      out[at] += a[row * 48 + i] * a_scales[row * 3 + i / 16] * b[col * 48 + i] * b_scales[col];
  }
  sketch.expect_out(out);
  return sketch.finish(
      "an int8 MATMUL with scales, accumulate and b_transposed",
      fmt::format("MATMUL m=9 k=48 n=10 accumulate=1 b_transposed=1 a.address={} a.type=int8 "
                  "a.pitch=48 a.scales={} a.scale_type=fp16 a.scale_pitch=6 a.group=16 "
                  "b.address={} b.type=int8 b.pitch=48 b.scales={} b.scale_type=fp16 "
                  "b.scale_pitch=2 out.address={} out.type=fp32 out.pitch=40",
                  kA, kScalesOfA, kB, kScalesOfB, kOut));
}

Exercise elementwise(const std::string& opcode) {
  Sketch sketch;
  Values out = sketch.give_integers(kA, DataType::kFp16, 5 * 131);
  const Values b = sketch.give_integers(kB, DataType::kInt8, 131);
  for (std::size_t at = 0; at < out.size(); ++at)
    out[at] = opcode == "ADD" ? out[at] + b[at % 131] : out[at] * b[at % 131];
  sketch.expect_out(out);
  return sketch.finish(opcode + " with a broadcast row",
                       fmt::format("{} rows=5 cols=131 a.address={} a.type=fp16 a.pitch=262 "
                                   "b.address={} b.type=int8 out.address={} out.type=fp32 "
                                   "out.pitch=524",
                                   opcode, kA, kB, kOut));
}

Exercise strided(const std::string& opcode) {
  Sketch sketch;
  const bool gathers = opcode == "GATHER";
  const Values planes = gathers ? Values{2, 0, 2} : Values{0, 1, 2};
  sketch.give(kScalesOfA, DataType::kInt32, planes);
  const Bytes source = sketch.sram;
  Bytes& target = opcode == "STORE" ? sketch.memory : sketch.sram;
  for (int run = 0; run < 3 * 7; ++run) {
    std::copy_n(&source[3 + static_cast<int>(planes[run / 7]) * 4100 + run % 7 * 512], 37,
                &target[500 + run / 7 * 300 + run % 7 * 41]);
  }
  return sketch.finish(
      "a three-dimensional " + opcode,
      fmt::format("{} run_bytes=37 rows=7 planes=3 from.address={}3 from.row_pitch=512 "
                  "from.plane_pitch=4100 to.address={}500 to.row_pitch=41 to.plane_pitch=300 "
                  "indices={} index_limit=3",
                  opcode, gathers || opcode == "LOAD" ? "r1+" : "", opcode == "STORE" ? "r1+" : "",
                  kScalesOfA));
}

// More tokens than the FIFO holds.
Exercise control_flow() {
  Sketch sketch;
  sketch.give(0, DataType::kInt32, {1000});
  std::vector<std::uint32_t> tokens;
  for (int outer = 3; outer < 3 + 2 * 90; outer += 2) {
    for (int inner = 0; inner <= outer % 4; ++inner) tokens.push_back(1000 + outer * inner);
  }
  encode_int32(static_cast<std::int32_t>(tokens.back()), &sketch.memory[8]);
  Exercise exercise = sketch.finish("nested loops with scalar instructions", R"(
      S_LOAD result=@r2 a=r1 bytes=4
      LOOP_BEGIN count=0
        WRITE_TOKEN a=1
      LOOP_END
      LOOP_BEGIN count=90 index=@r3 first=3 step=2
        S_REM result=@r4 a=r3 b=4
        LOOP_BEGIN count=100 index=@r5 step=1
          S_LESS result=@r6 a=r4 b=r5
          BREAK a=r6
          S_MUL result=@r7 a=r3 b=r5
          WRITE_TOKEN a=r2+r7
        LOOP_END
      LOOP_END
      S_STORE a=r1+8 b=r2+r7 bytes=4)");
  exercise.tokens = tokens;
  return exercise;
}

}  // namespace

std::vector<Exercise> exercises_for(Role role) {
  std::vector<Exercise> all;
  const bool sees_all = role == Role::kSram || role == Role::kCommandProcessor;
  if (role == Role::kMac || sees_all) {
    all = {plain_product(1, 1, 1, DataType::kInt8), plain_product(5, 21, 19, DataType::kInt8),
           plain_product(70, 8, 9, DataType::kInt8), plain_product(3, 67, 70, DataType::kFp16),
           scaled_product()};
  }
  if (role == Role::kVector || sees_all) {
    for (const char* opcode : {"ADD", "MUL"}) all.push_back(elementwise(opcode));
  }
  if (role != Role::kMac && role != Role::kVector) {
    for (const char* opcode : {"LOAD", "STORE", "COPY", "GATHER"}) all.push_back(strided(opcode));
    all.push_back(control_flow());
  }
  return all;
}

}  // namespace vp_npu::contract
