#include "tests/fuzz/input_files.hpp"

#include <algorithm>

#include "models/arch/isa/assembly.hpp"
#include "tests/fuzz/container_writers.hpp"
#include "tests/system/workspace.hpp"

namespace vp_npu::test::fuzz {
namespace {

constexpr std::string_view kFileMark = "\n=== ";

bool has_ending(std::string_view name, std::string_view ending) {
  return name.size() >= ending.size() && name.substr(name.size() - ending.size()) == ending;
}

}  // namespace

InputFiles split_files(std::string_view input) {
  InputFiles files;
  for (std::size_t mark = input.find(kFileMark); mark != std::string_view::npos;) {
    const std::size_t name = mark + kFileMark.size();
    mark = input.find(kFileMark, name);
    const std::string_view file = input.substr(name, mark - name);
    const std::size_t name_end = std::min(file.find('\n'), file.size());
    files[std::string(file.substr(0, name_end))] = file.substr(std::min(name_end + 1, file.size()));
  }
  return files;
}

std::string join_files(const InputFiles& files) {
  std::string input;
  for (const auto& [name, content] : files)
    input.append(kFileMark).append(name).append("\n").append(content);
  return input;
}

bool is_source(const std::string& name) {
  return has_ending(name, ".asm") || has_ending(name, ".txt");
}

InputFiles built(InputFiles files) {
  InputFiles binaries;
  for (const auto& [name, text] : files) {
    const std::string stem = name.substr(0, name.rfind('.'));
    if (has_ending(name, ".gguf.txt")) binaries[stem] = write_gguf(text);
    if (has_ending(name, ".safetensors.txt")) binaries[stem] = write_safetensors(text);
    if (has_ending(name, ".asm")) {
      const Bytes bytes = encode(assemble(text, name));
      binaries[stem + ".bin"].assign(bytes.begin(), bytes.end());
    }
  }
  binaries.merge(files);
  return binaries;
}

std::string content_of(const InputFiles& files, const std::string& name) {
  const auto found = files.find(name);
  return found == files.end() ? std::string() : found->second;
}

void write_files(const InputFiles& files, std::initializer_list<const char*> names,
                 const Workspace& folder) {
  for (const char* name : names) {
    const auto found = files.find(name);
    if (found == files.end()) continue;
    const bool has_header = has_ending(name, ".safetensors");
    folder.write(name, has_header ? with_header_length(found->second) : found->second);
  }
}

}  // namespace vp_npu::test::fuzz
