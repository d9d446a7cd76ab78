#include "models/arch/config/lenient_json.hpp"

#include <nlohmann/json.hpp>

#include "models/arch/config/files.hpp"
#include "models/arch/config/input_error.hpp"
#include "tests/support/property.hpp"

namespace vp_npu::test {
namespace {

std::string parsed(const std::string& text) {
  return parse_json(text, "a.json").dump();
}

std::string refusal(const std::string& text) {
  return message_of<InputError>([&] { parsed(text); });
}

std::string utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST_CASE("JSON may have comments, trailing commas and integer products", "[input]") {
  CHECK(parsed("// a\n{ /* \"b */ \"x\": [1, 2, /* c */ ], # d\r\"y\": {\"z\": 3,},}") ==
        R"({"x":[1,2],"y":{"z":3}})");
  CHECK(parsed("[128 * 128, 2*3*4, -2 * 3, 1024 *\n /* k */ 1024, 1e3]") ==
        "[16384,24,-6,1048576,1000.0]");
  CHECK(parsed("[1,\u00A02,\u3000\u200B3]") == "[1,2,3]");
  const std::string untouched =
      "[\"\u00A0\","
      R"("2 * 3","a,]","http://b/*c*/#","\\","\"//"])";
  CHECK(parsed(untouched) == untouched);
}

TEST_CASE("JSON may be UTF-8 or UTF-16, with or without a byte-order mark", "[input]") {
  const std::string expected = "[\"\xC3\xA9\xF0\x9F\x98\x80\"]";
  const std::u16string text = u"[\"\u00E9\U0001F600\"]";
  CHECK(parsed("\xEF\xBB\xBF" + expected) == expected);
  for (const bool big_endian : {false, true}) {
    CHECK(parsed(utf16(text, big_endian)) == expected);
    CHECK(parsed(utf16(u"\uFEFF" + text, big_endian)) == expected);
  }
}

TEST_CASE("Bad JSON is refused with its place and cause", "[input]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{\n  /* \xC3\xA9 */ \"a\": 10 * 10 ]", "a.json: line 2, column 24: not valid JSON"},
      {"{\r\n\"a\": 1\r\n", "line 3, column 1: not valid JSON (unexpected end of input"},
      {"{'a': 1}", "straight double quotes"},
      {"[1.5 * 2]", "a product takes whole numbers"},
      {"[2 * 1.5]", "a product takes whole numbers"},
      {"[4294967296 * 4294967296]", "must fit in 64 bits"},
      {"[1] /* open", "close the comment"},
      {"[,]", "line 1, column 2"},
      {"[1,,]", "not valid JSON"},
      {"[1e999]", "use a smaller number"},
      {"[\"caf\xE9\"]", "save the file as UTF-8"},
      {std::string("{}  \0{}", 7), "not text"},
      {utf16({u'"', 0xD800, u'"'}, true), "not text"},
      {" // nothing\n", "the file is empty"},
      {std::string(100000, '['), "nest over the limit of 64 levels"},
      {"[1 *\n2,\u00A0\n\u3000x]", "line 3, column 2"},
      {R"(["C:\models"])", "write a path with /"},
      {R"(["C:\users"])", "write a path with /"},
      {R"({"a": 4,096})", "without thousands separators"},
      {"```json\n{}\n```", "code fence"},
      {"PK\3\4", "a workbook"},
      {R"([0, {"b": 1, "\u0062": 2}])", "a.json: [1].b: the key appears twice"},
      {R"({"a": {"b": 1, "c": {"b": 2}, "b": 3}})", "a.json: a.b: the key appears twice"}};
  for (const auto& [text, part] : cases) {
    INFO(text.substr(0, 80) << " gives " << refusal(text));
    CHECK(contains(refusal(text), part));
  }
}

TEST_CASE("Whatever strict JSON accepts, lenient JSON reads the same", "[input]") {
  const std::vector<std::string> pieces{"[", "]", ",", "\"", "\\", "/", "*",
                                        "#", "1", "-", ".",  "e",  " ", "\n"};
  check_property(2000, [&] {
    std::string inner;
    for (std::int64_t count = pick(0, 8); count > 0; --count) inner += pick_one(pieces);
    for (const std::string& text : {"[" + inner + "]", "[\"" + inner + "\"]"}) {
      const std::string error = refusal(text);  // any other exception fails the test
      if (!nlohmann::ordered_json::accept(text)) continue;
      RC_ASSERT(error.empty());
      RC_ASSERT(parsed(text) == nlohmann::ordered_json::parse(text).dump());
    }
  });
}

TEST_CASE("A file that cannot be read is named", "[input]") {
  const std::string root = test::source_path("");
  CHECK(contains(message_of<InputError>([&] { read_json_file(root + "none.json"); }),
                 "none.json: cannot be read"));
  CHECK(contains(message_of<InputError>([&] { read_file(root); }), "cannot be read"));
  CHECK(contains(message_of<InputError>([&] { read_file(root + "CMakeLists.txt", 10); }),
                 "over the limit of 10 bytes"));
}

}  // namespace
}  // namespace vp_npu::test
