#include "platform/soc/speculative_decoding.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "firmware/little_endian.h"
#include "firmware/parameter_block.h"

namespace vp_npu {
namespace {

constexpr std::int64_t kTokenBytes = 4;

// What the model chooses after each of the tokens. Its cache then holds them all, but only
// the position that the next launch names says how many count.
TokenIds verify(Launcher& model, std::int64_t position, TokenIds tokens) {
  Bytes bytes(kTokenBytes * tokens.size());
  for (std::size_t at = 0; at < tokens.size(); ++at)
    vp_npu_write32(&bytes[kTokenBytes * at], tokens[at]);
  model.write(RegionId::kPrompt, 0, bytes.data(), bytes.size());
  model.set_parameter(field_of(0, VP_NPU_SEQUENCE_LENGTH), tokens.size());
  model.set_parameter(field_of(0, VP_NPU_SEQUENCE_POSITION), position);
  model.launch("verify");
  bytes = model.read(RegionId::kPrompt, 0, bytes.size());
  for (std::size_t at = 0; at < tokens.size(); ++at)
    tokens[at] = vp_npu_read32(&bytes[kTokenBytes * at]);
  return tokens;
}

// How many proposals in a row a timing run accepts. Multiples of the golden ratio cover the
// geometric distribution evenly, so a short run already has the rate that was asked for.
std::int64_t assumed_acceptances(double rate, std::size_t round, std::int64_t proposed) {
  const double draw = std::fmod(0.5 + static_cast<double>(round) * (std::sqrt(5.0) - 1) / 2, 1);
  std::int64_t accepted = 0;
  while (accepted < proposed && draw < std::pow(rate, accepted + 1)) ++accepted;
  return accepted;
}

class SpeculativeDecoding {
 public:
  SpeculativeDecoding(Launcher& launcher, std::int64_t prompt_tokens)
      : main_(launcher),
        draft_(*launcher.draft),
        speculation_(*launcher.workload.speculation),
        prompt_tokens_(prompt_tokens),
        drafted_(prompt_tokens) {
    outcome_.next_token = main_.parameter(field_of(0, VP_NPU_SEQUENCE_NEXT_TOKEN));
  }

  SequenceOutcome run(const std::function<void(std::uint32_t)>& on_token) && {
    while (tokens_left() > 0 && !outcome_.met_stop_token && !main_.outcome.fault) {
      const std::size_t before = outcome_.tokens.size();
      run_round();
      for (std::size_t at = before; on_token && at < outcome_.tokens.size(); ++at)
        on_token(outcome_.tokens[at]);
    }
    return std::move(outcome_);
  }

 private:
  std::int64_t emitted() const { return static_cast<std::int64_t>(outcome_.tokens.size()); }
  std::int64_t position() const { return prompt_tokens_ + emitted(); }
  std::int64_t tokens_left() const { return main_.workload.max_new_tokens - emitted(); }
  bool stops(std::uint32_t token) const {
    const TokenIds& stop_tokens = main_.inference.stop_tokens;
    return std::count(stop_tokens.begin(), stop_tokens.end(), token) != 0;
  }

  // As in plain decoding, a token counts once it has gone through the main model.
  void run_round() {
    const Picoseconds start = main_.elapsed();
    Verification round{
        stops(outcome_.next_token) ? 0 : std::min(speculation_.tokens, tokens_left() - 1)};
    const TokenIds tokens = propose(round.proposed);
    const TokenIds choices = verify(main_, position(), tokens);
    if (main_.outcome.fault) return;
    main_.rank(round.proposed);

    const std::int64_t agreed =
        main_.inference.write_weights
            ? std::mismatch(tokens.begin() + 1, tokens.end(), choices.begin()).second -
                  choices.begin()
            : assumed_acceptances(speculation_.acceptance_rate, main_.outcome.verifications.size(),
                                  round.proposed);
    while (round.accepted < agreed && !stops(tokens[round.accepted])) ++round.accepted;
    outcome_.tokens.insert(outcome_.tokens.end(), tokens.begin(),
                           tokens.begin() + round.accepted + 1);
    outcome_.next_token = choices[round.accepted];
    outcome_.met_stop_token = stops(outcome_.tokens.back());
    drafted_ = std::min(drafted_, position());

    round.met_rejection = agreed < round.proposed && !outcome_.met_stop_token;
    main_.outcome.total_time = main_.elapsed();
    round.time = main_.elapsed() - start;
    main_.outcome.verifications.push_back(round);
  }

  // The next token, and `count` proposals after it.
  TokenIds propose(std::int64_t count) {
    TokenIds tokens{outcome_.next_token};
    if (count == 0) return tokens;
    // The draft never ran its last proposal. If that was accepted, it goes in with the next token.
    if (drafted_ < position())
      tokens.push_back(verify(draft_, drafted_, {outcome_.tokens.back(), tokens.front()}).back());
    drafted_ = position() + count;
    const auto known = static_cast<std::int64_t>(tokens.size()) - 1;
    if (known == count) return tokens;

    draft_.set_parameter(VP_NPU_PARAM_STEPS, count - known);
    draft_.set_parameter(field_of(0, VP_NPU_SEQUENCE_POSITION), position() + known);
    draft_.set_parameter(field_of(0, VP_NPU_SEQUENCE_NEXT_TOKEN), tokens.back());
    tokens.pop_back();  // the first step writes it out again
    draft_.launch("decode", [&](std::uint32_t /*sequence*/, std::uint32_t token) {
      tokens.push_back(token);
    });
    tokens.push_back(draft_.parameter(field_of(0, VP_NPU_SEQUENCE_NEXT_TOKEN)));
    return tokens;
  }

  Launcher& main_;
  Launcher& draft_;
  const Speculation& speculation_;
  std::int64_t prompt_tokens_;
  std::int64_t drafted_;  // positions of the draft's cache that hold the right tokens
  SequenceOutcome outcome_;
};

}  // namespace

SequenceOutcome decode_speculatively(Launcher& launcher, std::int64_t prompt_tokens,
                                     const std::function<void(std::uint32_t)>& on_token) {
  return SpeculativeDecoding(launcher, prompt_tokens).run(on_token);
}

}  // namespace vp_npu
