#include <unistd.h>

#include "firmware/stream_format.h"
#include "models/arch/config/files.hpp"
#include "models/arch/isa/assembly.hpp"
#include "models/arch/limits.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/files/output_folder.hpp"
#include "platform/cli/subcommands.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

void deliver(const std::string& bytes, const Options& options) {
  if (options.out.empty()) return print_output(bytes);
  std::error_code absent;
  if (fs::equivalent(options.out, options.operand, absent)) {
    throw InputError({"--out", options.out}, "this is the input", "name another file");
  }
  if (fs::exists(options.out, absent) && !fs::is_regular_file(options.out, absent)) {
    throw InputError({"--out", options.out}, "this is not a plain file",
                     "name one, or leave out --out to use standard output");
  }
  OutputFolder folder(options.out.has_parent_path() ? options.out.parent_path() : ".");
  folder.write(options.out.filename(), [&](std::ostream& out) { out << bytes; });
  folder.commit(options.out.string() + " is complete.");
}

}  // namespace

void disassemble_file(const Options& options) {
  const std::string bytes = read_file(options.operand, VP_NPU_STREAM_MAX_BYTES);
  deliver(disassemble(decode_stream({bytes.begin(), bytes.end()}, options.operand)), options);
}

void assemble_file(const Options& options) {
  const std::string text = read_text_file(options.operand, kMaxListingBytes);
  const Bytes bytes = encode(assemble(text, options.operand));
  if (options.out.empty() && isatty(STDOUT_FILENO) != 0) {
    throw InputError({"asm"}, "a stream is binary, and standard output is a terminal",
                     "use --out FILE");
  }
  deliver({bytes.begin(), bytes.end()}, options);
}

}  // namespace vp_npu
