// The host's part of one stream's beam search. A text that has ended scores its mean
// log-probability per token, and the search ends when no open beam's mean beats the worst of
// `beams` such texts.
#pragma once

#include <cstdint>
#include <vector>

#include "platform/runtime/tokenizer/tokenizer.hpp"

namespace vp_npu {

struct Candidate {
  std::size_t beam;  // that it continues
  std::uint32_t token;
  float log_probability;
};

class BeamSearch {
 public:
  BeamSearch(std::size_t beams, std::size_t most_tokens, TokenIds stop_tokens);

  // Returns the token of each beam, with the beam whose cache it needs. A beam that is continued
  // keeps its place. At first only beam 0 exists.
  std::vector<Candidate> advance(std::vector<Candidate> candidates);

  bool is_over() const { return is_over_; }
  // Once it is over.
  const TokenIds& best() const { return ended_.front().tokens; }
  bool stops(std::uint32_t token) const;

 private:
  struct Text {
    TokenIds tokens;
    float score = 0;
  };

  Text continued(const Candidate& candidate) const;
  void add_ended(Text text);
  std::vector<Candidate> placed(const std::vector<Candidate>& chosen) const;

  std::size_t most_tokens_;
  TokenIds stop_tokens_;
  std::vector<Text> open_;   // by beam; their scores are sums
  std::vector<Text> ended_;  // the best first
  bool is_over_ = false;
};

}  // namespace vp_npu
