// What instructions do, without time: registers, loops and the bytes that commands touch.
#include <set>

#include "models/arch/fault.hpp"
#include "models/arch/isa/assembly.hpp"
#include "models/arch/isa/control_state.hpp"
#include "models/arch/isa/footprint.hpp"
#include "tests/support/property.hpp"

namespace vp_npu::test {
namespace {

using Values = std::vector<std::int64_t>;

struct Written {
  Values tokens, steps, layers;
};

Section section_of(const std::string& code) {
  const Bytes bytes = encode(assemble(".entry \"main\"\n.core\n" + code + "\nEND", "test"));
  return decode_stream(bytes, "test").entries[0].sections[0];
}

Written run(const Section& section) {
  ControlState state(0x123400000000);
  Written written;
  for (std::int64_t offset = section.begin;;) {
    const std::size_t index =
        std::find(section.offsets.begin(), section.offsets.end(), offset) - section.offsets.begin();
    Command command;
    state.issue(section.instructions.at(index), kMaxFields, offset, command);
    if (command.opcode() == Opcode::kEnd) return written;
    offset = section.offsets.at(index + 1);
    if (command.opcode() == Opcode::kWriteToken) {
      written.tokens.push_back(command.as<Scalar>().a);
      written.steps.push_back(command.scope.step);
      written.layers.push_back(command.scope.layer);
    } else {
      offset = state.execute(command, offset);
    }
  }
}

Values tokens_of(const std::string& code) {
  return run(section_of(code)).tokens;
}

std::string fault_of(const std::string& code) {
  return message_of<DeviceFault>([&] { tokens_of(code); });
}

std::string nested_loops(int depth) {
  std::string code = "WRITE_TOKEN a=1";
  for (int level = 0; level < depth; ++level)
    code.insert(0, "LOOP_BEGIN count=1\n").append("\nLOOP_END");
  return code;
}

Operand any_operand(std::int64_t address) {
  Operand operand{address, pick(1, kDataTypes.size() - 1), pick(0, 80), 2 * pick(0, 4),
                  pick(0, 300)};
  if (pick(0, 1) == 0) return operand;
  operand.scale_type = static_cast<std::int64_t>(DataType::kFp16);
  operand.group = pick(0, 4);
  operand.zero_points = pick(0, 1);
  operand.scales = address - 2 * pick(1, 4);
  operand.scale_pitch = pick(0, 1) == 0 ? operand.pitch : pick(0, 20);
  return operand;
}

// Element by element, by the formulas of formats.hpp.
void add_bytes(const Operand& operand, std::int64_t rows, std::int64_t cols,
               std::set<Address>& bytes) {
  const auto add = [&](std::int64_t base, std::int64_t index, std::int64_t bits) {
    for (std::int64_t bit = 0; bit < bits; bit += 4) bytes.insert(base + (index * bits + bit) / 8);
  };
  const std::int64_t width = operand.block_cols == 0 ? cols : operand.block_cols;
  const std::int64_t scale_bits =
      bits_of(static_cast<DataType>(operand.scale_type)) * (1 + operand.zero_points);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t col = 0; col < cols; ++col) {
      const std::int64_t block = col / width * operand.block_pitch;
      const std::int64_t scales = operand.scales + row * operand.scale_pitch;
      add(operand.address + block + row * operand.pitch, col % width,
          bits_of(static_cast<DataType>(operand.type)));
      if (operand.group == 0) add(scales, 0, scale_bits);
      if (operand.group != 0) add(scales + block, col % width / operand.group, scale_bits);
    }
  }
}

std::set<Address> bytes_in(const Footprint& footprint, Space space, Direction direction) {
  std::set<Address> bytes;
  for (const Access& access : footprint) {
    if (access.space != space || access.direction != direction) continue;
    for_each_run(access.region, [&](Address start, std::int64_t, std::int64_t) {
      for (std::int64_t i = 0; i < access.region.shape.run_bytes; ++i) bytes.insert(start + i);
    });
  }
  return bytes;
}

Footprint footprint_of(const std::string& line) {
  const Section section = section_of(line);
  Command command;
  ControlState(0).issue(section.instructions[0], kMaxFields, 0, command);
  Footprint footprint;
  find_footprint(command, footprint);
  return footprint;
}

}  // namespace

TEST_CASE("isa: a field is a sum of registers times factors") {
  CHECK(tokens_of("WRITE_TOKEN a=r0\nWRITE_TOKEN a=r1+8\nWRITE_TOKEN a=r63") ==
        Values{1, 0x123400000008, 0});
  CHECK(tokens_of("S_ADD result=@r2 a=3 b=4\nWRITE_TOKEN a=100+r2*-3+r2") == Values{86});
}

TEST_CASE("isa: scalar arithmetic is signed and wraps") {
  const auto result = [](const std::string& operation) {
    return tokens_of(operation + " result=@r2\nWRITE_TOKEN a=r2").at(0);
  };
  CHECK(result("S_MUL a=-7 b=2") == -14);
  CHECK(result("S_DIV a=-7 b=2") == -3);
  CHECK(result("S_REM a=-7 b=2") == -1);
  CHECK(result("S_MIN a=-7 b=2") == -7);
  CHECK(result("S_MAX a=-7 b=2") == 2);
  CHECK(result("S_LESS a=-7 b=2") == 1);
  CHECK(result("S_LESS a=2 b=2") == 0);
  CHECK(result("S_ADD a=0x7fffffffffffffff b=1") == INT64_MIN);
}

TEST_CASE("isa: nested loops take counts from registers, and skip on zero or less") {
  const Written written = run(section_of(R"(
      LOOP_BEGIN count=4 index=@r2 first=2 step=-1 mark=1
        LOOP_BEGIN count=r2 index=@r3 first=r2*10 step=3 mark=2
          WRITE_TOKEN a=r3
        LOOP_END
        WRITE_TOKEN a=r2
      LOOP_END
      WRITE_TOKEN a=99)"));
  CHECK(written.tokens == Values{20, 23, 2, 10, 1, 0, -1, 99});
  CHECK(written.steps == Values{2, 2, 2, 1, 1, 0, -1, -1});
  CHECK(written.layers == Values{20, 23, -1, 10, -1, -1, -1, -1});
}

TEST_CASE("isa: a loop captures its count, and BREAK leaves only the innermost") {
  CHECK(tokens_of(R"(
      S_ADD result=@r5 a=2
      LOOP_BEGIN count=r5 index=@r2 step=1
        S_ADD result=@r5 a=1000
        LOOP_BEGIN count=r5 index=@r3 step=1
          S_LESS result=@r4 a=r2 b=r3
          BREAK a=r4
          WRITE_TOKEN a=r2*10+r3
        LOOP_END
      LOOP_END)") == Values{0, 10, 11});
}

TEST_CASE("isa: control that makes no sense is a fault") {
  CHECK(contains(fault_of("S_DIV result=@r2 a=1"), "divisor"));
  CHECK(contains(fault_of("S_REM result=@r2 a=1 b=-1"), "divisor"));
  CHECK(contains(fault_of("S_ADD a=1"), "register 0 cannot be written"));
  CHECK(contains(fault_of("LOOP_BEGIN count=1 index=64\nLOOP_END"), "register 64"));
  CHECK(contains(fault_of("BREAK a=1"), "no loop"));

  Section too_short = section_of(nested_loops(1));
  --too_short.instructions[0].terms.back().factor;
  CHECK(contains(message_of<DeviceFault>([&] { run(too_short); }), "LOOP_END is not where"));

  const Section deepest = section_of(nested_loops(kMaxLoopDepth));
  CHECK(run(deepest).tokens == Values{1});
  CHECK(contains(message_of<std::exception>([] { section_of(nested_loops(kMaxLoopDepth + 1)); }),
                 "nested"));
  ControlState state(0);
  Command begin;
  state.issue(deepest.instructions[0], kMaxFields, 0, begin);
  for (int level = 0; level < kMaxLoopDepth; ++level) state.execute(begin, 0);
  CHECK_THROWS_AS(state.execute(begin, 0), DeviceFault);
}

TEST_CASE("isa: a MATMUL's footprint is the bytes of its elements and scales") {
  check_property(200, [] {
    const Matmul matmul{pick(1, 5),        pick(1, 12),       pick(1, 12), any_operand(1000),
                        any_operand(5000), any_operand(9000), pick(0, 1),  pick(0, 1)};
    std::set<Address> written;
    add_bytes(matmul.out, matmul.m, matmul.n, written);
    std::set<Address> read = matmul.accumulate != 0 ? written : std::set<Address>{};
    add_bytes(matmul.a, matmul.m, matmul.k, read);
    const bool transposed = matmul.b_transposed != 0;
    add_bytes(matmul.b, transposed ? matmul.n : matmul.k, transposed ? matmul.k : matmul.n, read);

    Footprint footprint;
    find_footprint(matmul, {}, footprint);
    RC_ASSERT(bytes_in(footprint, Space::kLocal, Direction::kRead) == read);
    RC_ASSERT(bytes_in(footprint, Space::kLocal, Direction::kWrite) == written);
  });
}

TEST_CASE("isa: footprints name the right memory, and refuse senseless fields") {
  using Set = std::set<Address>;
  const std::string shape =
      " run_bytes=2 rows=2 planes=1 from.row_pitch=5 to.address=8 to.row_pitch=2";
  CHECK(bytes_in(footprint_of("LOAD" + shape), Space::kSystem, Direction::kRead) ==
        Set{0, 1, 5, 6});
  CHECK(bytes_in(footprint_of("STORE" + shape), Space::kSystem, Direction::kWrite) ==
        Set{8, 9, 10, 11});
  CHECK(bytes_in(footprint_of("COPY" + shape), Space::kLocal, Direction::kRead) == Set{0, 1, 5, 6});
  CHECK(bytes_in(footprint_of("GATHER indices=20" + shape), Space::kLocal, Direction::kRead) ==
        Set{20, 21, 22, 23});
  CHECK(footprint_of("MATMUL m=0 n=1 k=1").empty());

  for (const char* line :
       {"LOAD run_bytes=-1", "LOAD run_bytes=0xffffffff rows=2", "MATMUL m=1 n=1 k=1",
        "ADD rows=0x200000", "ROTARY rows=1 cols=6 width=4"}) {
    CAPTURE(line);
    CHECK_THROWS_AS(footprint_of(line), DeviceFault);
  }
}

TEST_CASE("isa: vector opcodes check their widths, and operands that hold indices") {
  const std::string operands = " rows=1 cols=6 out.type=int32 a.type=fp16 b.type=fp32";
  for (const char* line : {"ROTARY width=3 tail=1", "RMS_NORM width=2", "LAYER_NORM",
                           "TOP_K width=9", "SAMPLE c.type=int32 seed=-1"}) {
    CAPTURE(line);
    CHECK_NOTHROW(footprint_of(line + operands));
  }
  for (const char* line :
       {"ROTARY width=6 tail=1", "ROTARY width=6 tail=6", "ROTARY width=6 tail=-2",
        "RMS_NORM width=4", "TOP_K", "TOP_K width=4 out.block_cols=2", "ARGMAX out.scale_type=fp16",
        "SAMPLE c.type=int16", "SAMPLE first_index=0x80000000"}) {
    CAPTURE(line);
    CHECK_THROWS_AS(footprint_of(line + operands), DeviceFault);
  }
}

}  // namespace vp_npu::test
