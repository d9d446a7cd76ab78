// A fuzzer's input is a few files in one: each follows a line "=== NAME", and what precedes the
// first is a comment. Binary files may be given as text, so that mutations keep them consistent:
//   NAME.asm              assembly, for NAME.bin
//   NAME.safetensors.txt  lines of `tensor NAME TYPE EXTENT...`, for NAME.safetensors
//   NAME.gguf.txt         those, and lines of `KEY TYPE VALUE` or `KEY TYPE[] VALUE...`
#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

namespace vp_npu::test {
class Workspace;
}

namespace vp_npu::test::fuzz {

using InputFiles = std::map<std::string, std::string>;  // by name

InputFiles split_files(std::string_view input);
std::string join_files(const InputFiles& files);

// Adds the binary files that texts stand for. Throws InputError for bad assembly.
InputFiles built(InputFiles files);
// Whether the file is such a text.
bool is_source(const std::string& name);

// Empty for an absent file.
std::string content_of(const InputFiles& files, const std::string& name);

// Only these names reach the disk, so that no input can write outside the folder.
void write_files(const InputFiles& files, std::initializer_list<const char*> names,
                 const Workspace& folder);

}  // namespace vp_npu::test::fuzz
