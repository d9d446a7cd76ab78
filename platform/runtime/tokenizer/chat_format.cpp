#include "platform/runtime/tokenizer/chat_format.hpp"

#include <algorithm>
#include <optional>

#include "platform/runtime/tokenizer/pattern.hpp"

namespace vp_npu::tokenizing {
namespace {

// What a model tells about its chat format.
class Clues {
 public:
  Clues(const Field& chat, const AddedTokens& added)
      : chat_(chat), template_(chat["template"].text_or("")), added_(added) {
    // Jinja reads a line break and its escape alike.
    template_ = replace_all(template_, "\\n", "\n");
  }

  bool has_template() const { return !template_.empty(); }

  bool has_token(std::string_view spelling) const {
    return std::any_of(added_.begin(), added_.end(),
                       [&](const auto& each) { return each.second.content == spelling; });
  }

  bool mentions(std::string_view marker) const {
    return has_template() ? template_.find(marker) != std::string::npos : has_token(marker);
  }

  // The template's first match, with the quotes in it unescaped.
  std::string quote(std::string_view expression, const std::string& otherwise = "") const {
    const std::vector<TextSpan> matches = Pattern(expression).find_all(template_);
    if (matches.empty()) return otherwise;
    return replace_all(replace_all(part_of(template_, matches[0]), "\\'", "'"), "\\\"", "\"");
  }

  // The model's "bos_token" or "eos_token"; else the `usual` one, if the model has that.
  std::string token(const std::string& role, const std::string& usual) const {
    const std::string named = chat_[role].text_or("");
    return named.empty() && has_token(usual) ? usual : named;
  }

  // The BOS, if the template writes one or, without a template, if the format has a `usual` one.
  std::string opening(const std::string& usual) const {
    const bool writes_bos = has_template() ? mentions("bos_token") : !usual.empty();
    if (writes_bos) return token("bos_token", usual);
    return has_template() && mentions(usual) ? usual : "";
  }

 private:
  Field chat_;
  std::string template_;
  const AddedTokens& added_;
};

ChatFormat chat_ml(const Clues& clues) {
  // A default system turn is all in one string: no concatenation, no tag.
  std::string system = clues.quote(
      R"(<\|im_start\|>system\n(?:(?!['"]\s*(?:[+~]|-?[}%]\})|\{[{%]).|\n)+?<\|im_end\|>)");
  if (!system.empty()) system += '\n';
  return {clues.opening("") + system + "<|im_start|>user\n", "<|im_end|>\n<|im_start|>assistant\n",
          "<|im_end|>", "\n<|im_start|>user\n"};
}

ChatFormat llama3(const Clues& clues) {
  const auto header = [](const std::string& role) {
    return "<|start_header_id|>" + role + "<|end_header_id|>\n\n";
  };
  std::string before = clues.opening("<|begin_of_text|>");
  const std::string knowledge = clues.quote(R"(Cutting Knowledge Date: .*\n)");
  if (!knowledge.empty()) {
    // The date that the template has for want of a clock, so that runs repeat.
    const std::string today = clues.quote(R"(date_string = ['"]\K[^'"]+)");
    before += header("system") + knowledge + "Today Date: " + today + "\n\n<|eot_id|>";
  }
  return {before + header("user"), "<|eot_id|>" + header("assistant"), "<|eot_id|>", header("user"),
          true};
}

ChatFormat gemma(const Clues& clues) {
  return {clues.opening("<bos>") + "<start_of_turn>user\n", "<end_of_turn>\n<start_of_turn>model\n",
          "<end_of_turn>", "\n<start_of_turn>user\n", true};
}

ChatFormat phi3(const Clues& clues) {
  const std::string gap = !clues.has_template() || clues.mentions("<|end|>\n") ? "\n" : "";
  return {clues.opening("") + "<|user|>" + gap, "<|end|>" + gap + "<|assistant|>" + gap, "<|end|>",
          gap + "<|user|>" + gap};
}

ChatFormat phi4(const Clues& clues) {
  return {clues.opening("") + "<|im_start|>user<|im_sep|>",
          "<|im_end|><|im_start|>assistant<|im_sep|>", "<|im_end|>", "<|im_start|>user<|im_sep|>"};
}

ChatFormat zephyr(const Clues& clues) {
  const std::string eos = clues.token("eos_token", "</s>");
  return {clues.opening("") + "<|user|>\n", eos + "\n<|assistant|>\n", eos, "\n<|user|>\n"};
}

// Llama 2 and Mistral's versions differ in the spaces around the markers, and in trimming.
ChatFormat instruction(const Clues& clues) {
  const bool trims = !clues.has_template() ||
                     !clues.quote(R"(\[INST\] ?['"]\s*\+[^+]*(?:strip\(\)|trim))").empty();
  const std::string marker = clues.quote(R"( ?\[INST\] ?)", "[INST] ");
  const bool repeats_bos =
      !clues.has_template() || !clues.quote(R"(bos_token\s*\+\s*['"] ?\[INST\])").empty();
  return {clues.opening("<s>") + marker, clues.quote(R"( ?\[/INST\])", " [/INST]"),
          clues.token("eos_token", "</s>"), (repeats_bos ? clues.opening("<s>") : "") + marker,
          trims};
}

std::optional<ChatFormat> recognise(const Clues& clues, const std::string& family) {
  if (clues.mentions("<|start_header_id|>")) return llama3(clues);
  if (clues.mentions("<start_of_turn>")) return gemma(clues);
  if (clues.mentions("<|im_sep|>")) return phi4(clues);
  if (clues.mentions("<|im_start|>")) return chat_ml(clues);
  if (clues.mentions("<|assistant|>") && clues.mentions("<|end|>")) return phi3(clues);
  if (clues.mentions("<|user|>") && clues.mentions("eos_token")) return zephyr(clues);
  // Llama 2 has no tokens for its markers.
  const bool like_llama2 = !clues.has_template() && family == "llama" && clues.has_token("<s>");
  if (clues.mentions("[INST]") || like_llama2) return instruction(clues);
  return std::nullopt;
}

}  // namespace

ChatFormat find_chat_format(const Definition& definition, const AddedTokens& added,
                            const std::string& family) {
  const Clues clues(definition.root()["model"]["chat"], added);
  const std::optional<ChatFormat> format = recognise(clues, family);
  if (format && clues.has_token(format->end_of_turn)) return *format;
  if (format) {
    throw InputError({definition.source},
                     "the chat format ends a turn with \"" + format->end_of_turn +
                         "\", which is not one of the added tokens",
                     "leave out --chat, and write the turn's markers in the prompt");
  }
  if (clues.has_template()) {
    throw InputError({definition.source},
                     "the chat template is not ChatML, Llama 3, Gemma, Phi, Zephyr or [INST]",
                     "leave out --chat, and write the turn's markers in the prompt");
  }
  throw InputError({definition.source}, "this " + family + " model has no chat format",
                   "leave out --chat, or use an instruction-tuned model");
}

std::string_view jinja_trim(std::string_view text) {
  const auto is_separator = [](char byte) { return byte >= 0x1C && byte <= 0x1F; };
  while (true) {
    text = without_leading_space(without_trailing_space(text));
    if (text.empty()) return text;
    if (is_separator(text.front())) {
      text.remove_prefix(1);
    } else if (is_separator(text.back())) {
      text.remove_suffix(1);
    } else {
      return text;
    }
  }
}

}  // namespace vp_npu::tokenizing
