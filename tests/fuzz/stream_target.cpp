// Runs a stream on the NPU, and takes it through the disassembler and the assembler.
#include "firmware/stream_format.h"
#include "models/arch/isa/assembly.hpp"
#include "tests/fuzz/stream_runner.hpp"
#include "tests/fuzz/targets.hpp"

namespace vp_npu::test::fuzz {
namespace {

void repair_header(Bytes& bytes) {
  if (bytes.size() < VP_NPU_HEADER_BYTES) return;
  vp_npu_write32(&bytes[VP_NPU_HEADER_LENGTH], bytes.size());
  vp_npu_write32(&bytes[VP_NPU_HEADER_CHECKSUM],
                 vp_npu_stream_checksum(bytes.data(), bytes.size()));
}

Bytes reassembled(const Bytes& bytes) {
  return encode(assemble(disassemble(decode_stream(bytes, "stream.bin")), "disassembly"));
}

void check_round_trip(const Bytes& assembled) {
  expect(
      expect_accepted("an assembled stream", [&] { return reassembled(assembled); }) == assembled,
      "assembling a disassembly gives the same bytes");
}

}  // namespace

void fuzz_stream(const InputFiles& files) {
  const std::string file = content_of(files, "stream.bin");
  Bytes bytes(file.begin(), file.end());
  repair_header(bytes);
  // The device comes first: it also meets streams that no tool would pass.
  const std::optional<std::string> fault = run_stream(bytes);
  check_round_trip(files.count("stream.asm") != 0 ? bytes : reassembled(bytes));
  if (fault) throw InputError({"stream.bin"}, *fault, "");
}

}  // namespace vp_npu::test::fuzz
