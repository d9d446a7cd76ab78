#include "tests/system/trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <nlohmann/json.hpp>
#include <random>
#include <sys/wait.h>
#include <systemc>
#include <unistd.h>

#include "compiler/compiler.hpp"
#include "models/npu/builtin_models.hpp"
#include "platform/soc/inference.hpp"
#include "tests/system/reference_transformer.hpp"
#include "traces/check/hazard_monitor.hpp"

namespace vp_npu::test {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialResult, error, hazards, tokens, sequences, logits, phase_ps,
                                   macs, dram_read_bytes)

namespace {

constexpr const char* kWorkload = R"({
  "model": {"num_layers": 2, "hidden_dim": 64, "num_heads": 4, "num_kv_heads": 2, "ffn_dim": 176,
            "vocab_size": 200, "weight_precision": "fp32", "activation_precision": "fp32",
            "weights_seed": 7},
  "prefill": {"max_seq_len": 13},
  "decode": {"max_new_tokens": 3}})";

// It is called in the engine's own thread, before the engine touches memory.
class RandomDelays : public Listener {
 public:
  explicit RandomDelays(std::uint32_t seed) : random_(seed) {}

  void command_started(const Execution& /*execution*/, const SequencerState& /*state*/) override {
    if (random_() % 3 == 0) sc_core::wait(1 << random_() % 16, sc_core::SC_NS);
  }

 private:
  std::mt19937 random_;
};

std::vector<std::uint32_t> prompt_of(std::int64_t tokens, const Workload& workload) {
  std::vector<std::uint32_t> prompt(tokens != 0 ? tokens : workload.prompt_tokens);
  std::mt19937 random(prompt.size());
  for (std::uint32_t& id : prompt) id = random() % workload.model.vocab_size;
  return prompt;
}

TrialResult simulate(const Trial& trial) {
  const Registry registry = builtin_models();
  const Configuration configuration = configuration_of(trial);
  const Workload& workload = configuration.workload;
  Compilation compiled =
      compile(workload, configuration.hardware, registry.cost_model(configuration.hardware));
  for (std::size_t phase = 0; trial.edit_stream && phase < compiled.streams.size(); ++phase) {
    trial.edit_stream(compiled.streams[phase]);
    compiled.context.phases[phase].stream = encode(compiled.streams[phase]);
  }

  TrialResult result;
  HazardMonitor monitor;
  RandomDelays delays(trial.delay_seed);
  Inference inference{
      compiled.context, workload, prompt_of(trial.prompt_tokens, workload), {}, {&monitor}};
  for (const std::int64_t tokens : trial.further_prompts)
    inference.further_prompts.push_back(prompt_of(tokens, workload));
  HazardMonitor gpu_monitor;
  inference.gpu_monitor = &gpu_monitor;
  if (workload.eos_token) inference.stop_tokens.assign(1, *workload.eos_token);
  if (trial.delay_seed != 0) inference.listeners.push_back(&delays);
  inference.listeners_may_wait = trial.delay_seed != 0 || trial.has_thread_per_engine;
  if (trial.moves_data) {
    inference.write_weights = [&](const ByteSink& sink) {
      write_weight_image(compiled.graph, compiled.weights, seeded_weights(*workload.weights_seed),
                         sink);
    };
    inference.tensor_sinks.push_back(logits_sink([&](std::vector<float> logits) {
      for (float& logit : logits) logit = std::isfinite(logit) ? logit : 1e30F;  // JSON has no NaN
      result.logits.push_back(logits);
    }));
  }
  const InferenceOutcome outcome = run_inference(inference, configuration.hardware, registry);
  if (outcome.fault) return {*outcome.fault};

  result.hazards = monitor.findings();
  for (const std::string& finding : gpu_monitor.findings()) result.hazards.push_back(finding);
  for (const SequenceOutcome& sequence : outcome.sequences) {
    result.sequences.push_back(sequence.tokens);
    result.sequences.back().push_back(sequence.next_token);
  }
  result.tokens = result.sequences.front();
  for (const PhaseStatistics& phase : outcome.phases) {
    OperatorStatistics total;
    for (const OperatorStatistics& op : phase.operators) total.add(op);
    result.phase_ps.push_back(phase.time);
    result.macs.push_back(total.work.macs);
    result.dram_read_bytes.push_back(total.work.dram_read_bytes);
  }
  return result;
}

[[noreturn]] void report_trial(const Trial& trial, std::FILE* file) {
  TrialResult result;
  try {
    result = simulate(trial);
  } catch (const std::exception& error) {
    result.error = error.what();
  }
  std::fputs(nlohmann::json(result).dump().c_str(), file);
  _exit(std::fflush(file));
}

}  // namespace

Configuration configuration_of(const Trial& trial) {
  Configuration configuration = parse_configuration(kWorkload, "trial", {{}, {}, trial.settings},
                                                    builtin_models().catalogue());
  configuration.workload.has_weights = configuration.hardware.moves_data = trial.moves_data;
  return configuration;
}

TrialResult run_trial(const Trial& trial) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  const pid_t child = fork();
  if (child == 0) report_trial(trial, file.get());
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0) return {"the simulation crashed"};
  std::rewind(file.get());
  return nlohmann::json::parse(file.get());
}

double error_against_reference(const Trial& trial, const TrialResult& result) {
  const Workload workload = configuration_of(trial).workload;
  const auto choices = static_cast<std::size_t>(workload.max_new_tokens + 1);
  if (result.tokens.size() != choices || result.logits.size() != choices) return INFINITY;

  ReferenceTransformer reference(workload, seeded_weights(*workload.weights_seed));
  Values expected;
  for (const std::uint32_t token : prompt_of(trial.prompt_tokens, workload))
    expected = reference.step(token);
  double worst = 0;
  for (std::size_t choice = 0; choice < choices; ++choice) {
    const auto [lowest, best] = std::minmax_element(expected.begin(), expected.end());
    double error = *best - expected.at(result.tokens[choice]);
    for (std::size_t id = 0; id < expected.size(); ++id)
      error = std::max(error, std::abs(result.logits[choice][id] - expected[id]));
    worst = std::max(worst, error / std::max({1.0, *best, -*lowest}));
    expected = reference.step(result.tokens[choice]);
  }
  return worst;
}

}  // namespace vp_npu::test
