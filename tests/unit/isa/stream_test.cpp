// Streams as bytes and as text.
#include <numeric>

#include "firmware/stream_format.h"
#include "models/arch/config/input_error.hpp"
#include "models/arch/fault.hpp"
#include "models/arch/isa/assembly.hpp"
#include "models/arch/units.hpp"
#include "tests/support/property.hpp"

namespace vp_npu::test {
namespace {

const std::string kHead = ".entry \"main\"\n.core\n";

// Of any encoded size, and often at the edge of one.
std::int64_t any_factor() {
  const std::uint64_t power = std::uint64_t{1} << pick(0, 63);
  const std::uint64_t value =
      pick(0, 1) == 0 ? power + pick(-1, 1) : power + pick(0, INT64_MAX - 1) % power;
  return static_cast<std::int64_t>(pick(0, 1) == 0 ? value : 0 - value);
}

std::vector<SemaphoreUse> any_semaphores() {
  std::vector<SemaphoreUse> uses(pick(0, 2));
  for (SemaphoreUse& use : uses) {
    use.id = pick(0, kSemaphores - 1);
    use.count = pick_one<std::uint16_t>({0, 1, 2, UINT16_MAX});
  }
  return uses;
}

Instruction any_instruction(const OpcodeInfo& info) {
  Instruction instruction{info.opcode};
  instruction.operator_id = pick(0, 2);
  if (info.unit != Unit::kSequencer) {
    if (info.unit == Unit::kAnyEngine) instruction.queue = pick(0, kMaxQueues - 1);
    if (info.unit == Unit::kDma) instruction.queue = pick(kFirstDmaQueue, kMaxQueues - 1);
    if (info.unit == Unit::kVector) instruction.queue = kVectorQueue;
    instruction.waits = any_semaphores();
    instruction.signals = any_semaphores();
  }
  const auto fields = static_cast<std::int64_t>(fields_of(info.format).size());
  instruction.terms.resize(fields == 0 ? 0 : pick(0, 8));
  for (Term& term : instruction.terms) {
    term = {static_cast<std::uint8_t>(pick(0, fields - 1)),
            static_cast<std::uint8_t>(pick(0, 1) * pick(0, kRegisters - 1)), any_factor()};
  }
  return instruction;
}

Section any_section() {
  Section section;
  int depth = 0;
  for (std::int64_t left = pick(0, 12); left > 0; --left) {
    const OpcodeInfo info =
        pick(0, 5) == 0 ? info_of(Opcode::kLoopBegin) : pick_one(opcode_table());
    if (info.opcode == Opcode::kLoopEnd && depth == 0) continue;
    depth += int{info.opcode == Opcode::kLoopBegin} - int{info.opcode == Opcode::kLoopEnd};
    section.instructions.push_back(any_instruction(info));
  }
  section.instructions.resize(section.instructions.size() + depth, {Opcode::kLoopEnd});
  return section;
}

Stream any_stream() {
  Stream stream{static_cast<std::uint32_t>(pick(1, 2)),
                static_cast<std::uint32_t>(pick(0, kGiB)),
                2,
                {"", "a \"quoted\\\" # name\n", "größe"}};
  for (const char* name : {"prefill", "the longest name: 23 B."}) {
    stream.entries.push_back({name, std::vector<Section>(stream.cores)});
    for (Section& section : stream.entries.back().sections) section = any_section();
  }
  return stream;
}

// All that an instruction means, in a form that compares.
std::vector<std::int64_t> meaning_of(const Instruction& instruction) {
  std::vector<std::int64_t> numbers{static_cast<int>(instruction.opcode), instruction.queue,
                                    instruction.operator_id};
  for (const SemaphoreUse& use : instruction.waits)
    numbers.insert(numbers.end(), {-1, use.id, use.count});
  for (const SemaphoreUse& use : instruction.signals)
    numbers.insert(numbers.end(), {-2, use.id, use.count});
  for (std::size_t field = 0; field < kMaxFields; ++field) {
    for (const Term& term : instruction.terms) {
      if (term.field == field) numbers.insert(numbers.end(), {term.field, term.reg, term.factor});
    }
  }
  return numbers;
}

void set_word(Bytes& bytes, std::size_t offset, std::uint32_t value) {
  vp_npu_write32(&bytes[offset], value);
  vp_npu_write32(&bytes[VP_NPU_HEADER_CHECKSUM],
                 vp_npu_stream_checksum(bytes.data(), bytes.size()));
}

std::string decoding_error(const Bytes& bytes) {
  return message_of<InputError>([&] { decode_stream(bytes, "x.bin"); });
}

struct FieldReader {
  std::vector<std::int64_t> values;

  void operator()(const char* /*name*/, std::int64_t value, FieldKind /*kind*/ = {}) {
    values.push_back(value);
  }
  template <class Group>
  void group(const char* /*name*/, Group& members) {
    members.fields(*this);
  }
};

template <class Fields>
void check_field_order(Format format) {
  Command command;
  std::iota(command.fields.begin(), command.fields.end(), 0);
  FieldReader reader;
  command.as<Fields>().fields(reader);
  const std::size_t members = sizeof(Fields) / sizeof(std::int64_t);
  CHECK(reader.values == std::vector(command.fields.begin(), command.fields.begin() + members));
  CHECK(fields_of(format).size() == members);
}

}  // namespace

TEST_CASE("isa: every format lists all its members in the order of its struct") {
  check_field_order<Scalar>(Format::kScalar);
  check_field_order<Loop>(Format::kLoop);
  check_field_order<Transfer>(Format::kTransfer);
  check_field_order<Matmul>(Format::kMatmul);
  check_field_order<Vector>(Format::kVector);
}

TEST_CASE("isa: an instruction has the bytes that the manual gives") {
  const Stream stream = assemble(
      ".operator \"\"\n.operator \"x\"\n" + kHead +
          ".in 1\nLOAD on=dma1 wait=s258*3 signal=s1 rows=-2 run_bytes=0x180+r5*65536 # why",
      "x.s");
  Bytes bytes;
  encode(stream.entries[0].sections[0].instructions[0], bytes);
  // clang-format off
  CHECK(bytes == Bytes{0x30, 3, 29, 0, 1, 0, 1, 1,  2, 1, 3, 0,  1, 0, 1, 0,
                       0x40, 0, 0x80, 1,  0x80, 5, 0, 0, 1, 0,  0x01, 0, 0xFE});
  // clang-format on
}

TEST_CASE("isa: the checksum is CRC-32") {
  const std::string bytes = std::string(VP_NPU_HEADER_CHECKSUM + 4, 'x') + "123456789";
  CHECK(vp_npu_stream_checksum(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()) ==
        0xCBF43926);  // the standard check value
}

TEST_CASE("isa: decoding gives an instruction back, and refuses any part of it") {
  check_property(300, [] {
    const Instruction instruction = any_instruction(pick_one(opcode_table()));
    Bytes bytes;
    encode(instruction, bytes);
    RC_ASSERT(encoded_length(bytes.data()) == bytes.size());
    RC_ASSERT(meaning_of(decode_instruction(bytes.data(), bytes.size())) ==
              meaning_of(instruction));
    const Bytes part(bytes.begin(), bytes.end() - pick(1, bytes.size()));
    RC_ASSERT_THROWS_AS(decode_instruction(part.data(), part.size()), DeviceFault);
  });
}

TEST_CASE("isa: a stream survives decoding and disassembly byte for byte") {
  check_property(100, [] {
    const Stream stream = any_stream();
    const Bytes bytes = encode(stream);
    const Stream decoded = decode_stream(bytes, "x.bin");
    RC_ASSERT(decoded.operators == stream.operators);
    RC_ASSERT(decoded.entries[1].name == stream.entries[1].name);
    RC_ASSERT(encode(decoded) == bytes);
    RC_ASSERT(encode(assemble(disassemble(decoded), "x.s")) == bytes);
  });
}

TEST_CASE("isa: a damaged stream is refused with its cause") {
  const Bytes sound = encode(assemble(".operator \"x\"\n" + kHead + "WAIT\nEND", "x.s"));
  const std::size_t section = VP_NPU_HEADER_BYTES + VP_NPU_ENTRY_NAME_BYTES;
  const std::size_t end = sound.size() - kInstructionHeaderBytes;
  const auto error_with = [&](std::size_t offset, std::uint32_t value) {
    Bytes bytes = sound;
    set_word(bytes, offset, value);
    return decoding_error(bytes);
  };
  CHECK(decoding_error(sound).empty());
  CHECK(contains(decoding_error({}), "x.bin: this is not a command stream"));
  CHECK(contains(error_with(VP_NPU_HEADER_VERSION, 99), "format version"));
  CHECK(contains(error_with(VP_NPU_HEADER_ENTRIES, UINT32_MAX), "lie outside"));
  CHECK(contains(error_with(section, 0), "lie outside"));
  CHECK(contains(error_with(section + 4, UINT32_MAX), "lie outside"));
  CHECK(contains(error_with(end, 0x000800FF), "at offset 0x5a, there is no opcode 0xff"));
  CHECK(contains(error_with(end, 0x00000001), "length of 0 bytes"));
  CHECK(contains(error_with(end, 0x00080140), "MATMUL cannot run on vector"));
  CHECK(contains(error_with(end + 4, 7), "there is no operator 7"));

  for (std::size_t place = 0; place < sound.size(); ++place) {
    CAPTURE(place);
    CHECK_FALSE(decoding_error({sound.begin(), sound.begin() + place}).empty());
    Bytes flipped = sound;
    flipped[place] ^= 1 << place % 8;
    CHECK_FALSE(decoding_error(flipped).empty());
  }
}

TEST_CASE("isa: damage behind a right checksum is refused or decodes to a usable stream") {
  check_property(300, [] {
    Bytes bytes = encode(any_stream());
    const std::int64_t last = pick(0, 1) == 0 ? 100 : bytes.size() - 4;
    const std::int64_t place = pick(0, last);
    set_word(bytes, place, vp_npu_read32(&bytes[place]) ^ 1U << pick(0, 31));
    const std::string error = decoding_error(bytes);
    RC_ASSERT((error.empty() ? contains(disassemble(decode_stream(bytes, "")), ".needs")
                             : contains(error, "x.bin: ")));
  });
}

TEST_CASE("isa: bad assembly is refused with its line and cause") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"", "x.s: there is no .entry"},
      {"END", "x.s:1: an instruction needs .entry and .core"},
      {".core", ".core needs .entry"},
      {".entry main", "is not a name in double quotes"},
      {".entry \"a\" b", ".entry takes one argument"},
      {R"(.operator "a\u0000")", "zero byte"},
      {".entry \"" + std::string(24, 'a') + "\"\n.core", "at most 23 bytes"},
      {".needs cores=0", "0 is not within 1 to 255"},
      {".needs sram=1", "is none of"},
      {".needs cores=2\n" + kHead, "has 1 .core sections, but .needs says cores=2"},
      {kHead + kHead, "there already is an entry \"main\""},
      {kHead + "JUMP\x1b", R"(x.s:3: there is no opcode "JUMP\u001b")"},
      {kHead + "dma1: LOAD", "there is no opcode \"dma1:\""},
      {kHead + ".in 1\nEND", "x.s:4: there is no operator 1"},
      {kHead + "LOAD m=1", "LOAD has no field \"m\""},
      {kHead + "LOAD rows", "is not KEY=VALUE"},
      {kHead + "LOAD rows=1 rows=2", "is given twice"},
      {kHead + "LOAD rows=1+", "\"\" is not an integer"},
      {kHead + "LOAD rows=r2*", "\"\" is not an integer"},
      {kHead + "LOAD rows=0x-1", "is not an integer"},
      {kHead + "LOAD rows=9223372036854775808", "is not within"},
      {kHead + "LOAD rows=r64", "64 is not within 0 to 63"},
      {kHead + "LOAD wait=s4096", "4096 is not within 0 to 4095"},
      {kHead + "LOAD wait=3", "is not a semaphore"},
      {kHead + "LOAD on=gpu", "there is no engine"},
      {kHead + "LOAD on=mac", "LOAD cannot run on mac"},
      {kHead + "END wait=s1", "takes no queue and no semaphores"},
      {kHead + "WAIT on=vector", "takes no queue"},
      {kHead + "RMS_NORM alpha=f(1.5", "is not an fp32"},
      {kHead + "S_ADD result=r2", "write @r2"},
      {kHead + "LOOP_BEGIN body_bytes=8", "set by the assembler"},
      {kHead + "LOOP_BEGIN", "a loop has no LOOP_END"},
      {kHead + "LOOP_END", "LOOP_END outside a loop"},
  }));
  const std::string error = message_of<InputError>([&source = text] { assemble(source, "x.s"); });
  CAPTURE(text, error);
  CHECK(contains(error, expected));
}

TEST_CASE("isa: mistyped assembly is refused or gives a sound stream") {
  check_property(300, [] {
    std::string text = disassemble(any_stream());
    const std::int64_t place = pick(0, text.size() - 1);
    text.replace(
        place, pick(0, 3), 1,
        pick_one<char>({'"', '\\', '(', '=', '+', '*', '-', '9', ' ', '\n', '\0', '\xff'}));
    Bytes bytes;
    const std::string error =
        message_of<InputError>([&] { bytes = encode(assemble(text, "x.s")); });
    RC_ASSERT((error.empty() ? decoding_error(bytes).empty() : contains(error, "x.s")));
  });
}

}  // namespace vp_npu::test
