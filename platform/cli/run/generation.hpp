// What a functional run says: its text as it comes, and the result's `output`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/cli/job/job.hpp"
#include "platform/cli/result.hpp"

namespace vp_npu {

class Generation {
 public:
  // Joins the inference, which must not outlive it.
  Generation(const Job& job, const Options& options, Inference& inference);
  Generation(const Generation&) = delete;
  Generation& operator=(const Generation&) = delete;

  bool prints_text() const { return prints_text_; }

  // Ends the printed text.
  void finish(const InferenceOutcome& outcome, Result& result);

 private:
  struct Candidate {
    std::uint32_t id;
    float logit;
  };

  void add_text(const std::string& piece);
  void inspect(const std::vector<float>& logits);
  Result describe_sequence(const TokenIds& prompt, const SequenceOutcome& sequence) const;
  Result top_logits() const;

  const Job& job_;
  const Options& options_;
  const Inference& inference_;
  std::optional<TextStream> stream_;
  bool prints_text_ = false;
  std::string text_;
  bool overflowed_ = false;
  std::vector<std::vector<Candidate>> candidates_;  // by step
};

}  // namespace vp_npu
