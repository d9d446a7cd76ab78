// tokenize_lines TOKENIZER: answers each JSON request on standard input with a line of JSON.
#include <iostream>
#include <nlohmann/json.hpp>

#include "models/arch/config/input_error.hpp"
#include "platform/runtime/tokenizer/tokenizer.hpp"

namespace {

using Json = nlohmann::json;
using vp_npu::TokenIds;

Json answer(const vp_npu::Tokenizer& tokenizer, const Json& request) {
  if (request.contains("encode")) {
    return tokenizer.encode(request.at("encode"), request.value("add_special_tokens", true));
  }
  if (request.contains("decode")) return tokenizer.decode(request.at("decode").get<TokenIds>());
  if (request.contains("chat")) {
    return tokenizer.encode_chat(request.at("chat"), request.at("family"));
  }
  if (request.contains("again"))
    return tokenizer.encode_next_turn(request.at("again"), request.at("family"), false);
  if (request.contains("stop")) return tokenizer.chat_stop_tokens(request.at("stop"));
  if (request.contains("save")) return tokenizer.saved();

  vp_npu::TextStream stream(tokenizer, request.at("prompt").get<TokenIds>());
  Json parts = Json::array();
  for (const std::uint32_t id : request.at("stream")) parts.push_back(stream.push(id));
  parts.push_back(stream.finish());
  return parts;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw vp_npu::InputError({}, "wrong arguments", "run tokenize_lines TOKENIZER");
  std::ios::sync_with_stdio(false);
  const vp_npu::Tokenizer tokenizer(argv[1]);
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << answer(tokenizer, Json::parse(line)) << '\n';
  }
  return 0;
} catch (const vp_npu::InputError& error) {
  std::cerr << error.what() << '\n';
  return 2;
} catch (const std::exception& error) {
  std::cerr << "internal error: " << error.what() << '\n';
  return 1;
}
