// One inference on the stand-alone platform, from loading the context to the last token.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/artefacts/ready_context.hpp"
#include "models/arch/hardware.hpp"
#include "platform/runtime/audio/recording.hpp"
#include "platform/runtime/tokenizer/tokenizer.hpp"
#include "platform/soc/tensor_tap.hpp"
#include "traces/result/run_result.hpp"

namespace vp_npu {

class Registry;

struct Inference {
  const Context& context;
  const Workload& workload;
  TokenIds prompt;
  WeightWriter write_weights;  // in functional runs
  std::vector<Listener*> listeners;
  TokenIds stop_tokens;
  std::function<void(std::uint32_t)> on_token;  // of the first sequence
  // The rest is for functional runs.
  std::vector<TensorSink> tensor_sinks;
  TokenIds forced_tokens;                // the decode steps run these instead of the NPU's choices
  std::vector<TokenIds> scored_windows;  // instead of a prompt; each starts at position 0
  // For the rest of a batch. Sequences beyond them take the prompts again, from the first.
  std::vector<TokenIds> further_prompts;
  Listener* gpu_monitor = nullptr;  // hears both helpers, and of all that is written to DRAM
  // For a speech model, instead of the prompts and taken in turn likewise. The longest lasts
  // audio.seconds. A timing run needs none.
  std::vector<std::shared_ptr<const Samples>> audio;
  std::vector<Tensor> inputs;  // of a graph without tokens, as the context lists them
  bool is_sampled = false;     // and extrapolated; for timing runs
  bool listeners_may_wait = false;

  const TokenIds& prompt_of(std::size_t sequence) const {
    const std::size_t given = sequence % (1 + further_prompts.size());
    return given == 0 ? prompt : further_prompts[given - 1];
  }
};

struct WindowOutcome {
  TokenIds prompt;
  TokenIds tokens;
  bool met_stop_token = false;
  bool is_silent = false;  // then its tokens are not among the sequence's
};

struct SequenceOutcome {
  TokenIds tokens;
  std::uint32_t next_token = 0;  // chosen, and not yet in the cache
  bool met_stop_token = false;
  std::vector<WindowOutcome> windows;  // of its audio
};

// One round of speculative decoding.
struct Verification {
  std::int64_t proposed = 0;
  std::int64_t accepted = 0;
  bool met_rejection = false;
  Picoseconds time = 0;  // with the draft's part and the host's
};

struct InferenceOutcome : RunMeasures {
  std::optional<std::string> fault;  // for people; if there was one, the rest is incomplete
  std::vector<SequenceOutcome> sequences;
  std::int64_t scored_tokens = 0;
  double surprise = 0;                       // their negative log-likelihood, in all
  std::vector<Picoseconds> beam_step_times;  // with the host's part
  std::vector<Verification> verifications;
  std::vector<Tensor> outputs;  // of a graph without tokens, in a functional run
};

// Takes the logits after prefill and after each step.
TensorSink logits_sink(std::function<void(const std::vector<float>&)> take);

// Works once per process, as SystemC elaborates only once.
InferenceOutcome run_inference(const Inference& inference, const Hardware& hardware,
                               const Registry& registry);

}  // namespace vp_npu
