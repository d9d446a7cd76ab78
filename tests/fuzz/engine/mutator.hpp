// Mutations of whole words, numbers and lines. libFuzzer's own seldom leave a text's syntax intact.
#pragma once

#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace vp_npu::test::fuzz {

class Mutator {
 public:
  // A libFuzzer dictionary without \x escapes.
  explicit Mutator(const std::filesystem::path& dictionary);

  void mutate(std::string& input, unsigned seed);
  // Inserts one of the other's lines.
  void cross(std::string& input, std::string_view other, unsigned seed);

 private:
  struct Span {
    std::size_t begin = 0;
    std::size_t size = 0;
  };

  std::size_t below(std::size_t limit) { return limit == 0 ? 0 : random_() % limit; }
  const std::string& any_of(const std::vector<std::string>& choices);
  Span any_word(std::string_view text, bool is_number);
  Span any_line(std::string_view text);
  void add_member(std::string& input);
  void overwrite_integer(std::string& input);

  std::vector<std::string> words_;
  std::vector<std::string> numbers_;
  std::minstd_rand random_;
};

}  // namespace vp_npu::test::fuzz
