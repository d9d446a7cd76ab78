// Replays the fuzzers' seeds and findings. A file that starts with "refused: TEXT" must be refused
// with that text, and any other must be accepted.
#include <filesystem>
#include <set>

#include "models/arch/config/files.hpp"
#include "models/arch/config/wording.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"

namespace vp_npu::test::fuzz {
namespace {

void replay(const std::string& target) {
  const std::string label = "refused: ";
  const std::filesystem::directory_iterator folder(source_path("tests/fuzz/corpus/" + target));
  const std::set<std::filesystem::path> files(begin(folder), end(folder));
  REQUIRE(!files.empty());
  for (const std::filesystem::path& file : files) {
    INFO(file.filename());
    const std::string input = read_file(file);
    const std::string outcome = refusal_of(find_target(target), input).value_or("accepted");
    INFO(outcome);
    if (starts_with(input, label)) {
      CHECK(contains(outcome, input.substr(label.size(), input.find('\n') - label.size())));
    } else {
      CHECK(outcome == "accepted");
    }
  }
}

TEST_CASE("fuzz corpus: workload") {
  replay("workload");
}
TEST_CASE("fuzz corpus: stream") {
  replay("stream");
}
TEST_CASE("fuzz corpus: safetensors") {
  replay("safetensors");
}
TEST_CASE("fuzz corpus: gguf") {
  replay("gguf");
}
TEST_CASE("fuzz corpus: tokenizer") {
  replay("tokenizer");
}

}  // namespace
}  // namespace vp_npu::test::fuzz
