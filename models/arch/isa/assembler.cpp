#include <fmt/core.h>
#include <sstream>

#include "firmware/stream_format.h"
#include "models/arch/config/input_error.hpp"
#include "models/arch/isa/assembly.hpp"
#include "models/arch/isa/assembly_syntax.hpp"
#include "models/arch/isa/bad_command.hpp"

namespace vp_npu {
namespace {

// The disassembler's first column, such as "0001a4:".
bool is_offset(std::string_view word) {
  return word.back() == ':' && word.find_first_not_of("0123456789abcdef") == word.size() - 1;
}

std::string_view only_argument(const Words& words) {
  if (words.size() != 2) refuse_command(fmt::format("{} takes one argument", words.front()));
  return words.back();
}

class Assembler {
 public:
  void read_line(std::string_view line) {
    Words words = split_words(line);
    if (!words.empty() && is_offset(words.front())) words.erase(words.begin());
    if (words.empty()) return;
    if (words.front().front() == '.') return read_directive(words);
    if (stream_.entries.empty() || stream_.entries.back().sections.empty()) {
      refuse_command("an instruction needs .entry and .core before it");
    }
    Instruction instruction = parse_instruction(words);
    instruction.operator_id = operator_id_;
    check_operator(instruction, stream_.operators.size());
    stream_.entries.back().sections.back().instructions.push_back(std::move(instruction));
  }

  Stream finish() const {
    if (stream_.entries.empty()) refuse_command("there is no .entry");
    for (const EntryPoint& entry : stream_.entries) {
      if (entry.sections.size() != stream_.cores) {
        refuse_command(fmt::format("entry {} has {} .core sections, but .needs says cores={}",
                                   quoted_word(entry.name), entry.sections.size(), stream_.cores));
      }
    }
    encode(stream_);  // checks the nesting of loops, and what the file can hold
    return stream_;
  }

 private:
  void read_directive(const Words& words) {
    const std::string_view directive = words.front();
    if (directive == ".needs") {
      for (auto word = words.begin() + 1; word != words.end(); ++word) read_need(*word);
    } else if (directive == ".operator") {
      stream_.operators.push_back(parse_name(only_argument(words)));
    } else if (directive == ".entry") {
      add_entry(parse_name(only_argument(words)));
    } else if (directive == ".core") {
      if (stream_.entries.empty()) refuse_command(".core needs .entry before it");
      if (words.size() != 1) refuse_command(".core takes no argument");
      stream_.entries.back().sections.emplace_back();
      operator_id_ = 0;
    } else if (directive == ".in") {
      operator_id_ = parse_integer(only_argument(words), 0, UINT16_MAX);
    } else {
      refuse_command("there is no directive " + quoted_word(directive));
    }
  }

  void read_need(std::string_view word) {
    const std::string_view key = word.substr(0, word.find('=') + 1);
    const std::string_view value = word.substr(key.size());
    if (key == "cores=") {
      stream_.cores = parse_integer(value, 1, VP_NPU_STREAM_MAX_CORES);
    } else if (key == "sram_bytes=") {
      stream_.sram_bytes = parse_integer(value, 0, UINT32_MAX);
    } else if (key == "dma_engines=") {
      stream_.dma_engines = parse_integer(value, 0, kMaxQueues - kFirstDmaQueue);
    } else if (key == "weight_cache_bytes=") {
      stream_.weight_cache_bytes = parse_integer(value, 0, UINT32_MAX);
    } else {
      refuse_command(quoted_word(word) +
                     " is none of cores=, sram_bytes=, dma_engines= and weight_cache_bytes=");
    }
  }

  void add_entry(const std::string& name) {
    for (const EntryPoint& entry : stream_.entries) {
      if (entry.name == name) refuse_command("there already is an entry " + quoted_word(name));
    }
    stream_.entries.push_back({name});
  }

  Stream stream_;
  std::uint16_t operator_id_ = 0;
};

}  // namespace

Stream assemble(const std::string& text, const std::string& file) {
  Assembler assembler;
  std::istringstream lines(text);
  std::string place = file;
  try {
    int line_number = 0;
    for (std::string line; std::getline(lines, line);) {
      place = fmt::format("{}:{}", file, ++line_number);
      assembler.read_line(line);
    }
    place = file;
    return assembler.finish();
  } catch (const DeviceFault& fault) {
    throw InputError({place}, fault.what(), "docs/instruction-set.md gives the syntax");
  }
}

}  // namespace vp_npu
