// A small transformer, compiled with the subject's cost formulas.
#include <algorithm>
#include <cmath>

#include "compiler/compiler.hpp"
#include "compiler/workload/configuration.hpp"
#include "platform/contract/clauses.hpp"
#include "platform/soc/inference.hpp"
#include "platform/soc/own_process.hpp"
#include "traces/check/hazard_monitor.hpp"

namespace vp_npu::contract {
namespace {

constexpr const char* kWorkload = R"({
  "model": {"num_layers": 2, "hidden_dim": 64, "num_heads": 4, "num_kv_heads": 2, "ffn_dim": 96,
            "vocab_size": 100, "activation_precision": "int8", "weights_seed": 1},
  "prefill": {"max_seq_len": 9},
  "decode": {"max_new_tokens": 3}})";

// Of the largest logit. Other tiles sum in another order, which can move an int8 by one step.
constexpr double kLogitTolerance = 0.05;

// All logits, and then the total time.
Figures infer(const Hardware& chosen, const Registry& registry) {
  const Configuration configuration =
      parse_configuration(kWorkload, "contract", {}, registry.catalogue());
  const Workload& workload = configuration.workload;
  Hardware hardware = chosen;
  hardware.origins.insert(configuration.hardware.origins.begin(),
                          configuration.hardware.origins.end());
  const Compilation compiled = compile(workload, hardware, registry.cost_model(hardware));

  Figures figures;
  HazardMonitor monitor;
  Inference inference{compiled.context, workload, {3, 1, 4, 15, 9, 26, 5, 35, 89}, {}, {&monitor}};
  if (hardware.moves_data) {
    inference.write_weights = [&](const ByteSink& sink) {
      write_weight_image(compiled.graph, compiled.weights, seeded_weights(*workload.weights_seed),
                         sink);
    };
    inference.forced_tokens = {79, 32, 38};  // a near tie must not lead two runs apart
    inference.tensor_sinks.push_back(logits_sink([&](const std::vector<float>& logits) {
      figures.insert(figures.end(), logits.begin(), logits.end());
    }));
  }
  const InferenceOutcome outcome = run_inference(inference, hardware, registry);
  if (outcome.fault) throw std::runtime_error(*outcome.fault);
  for (const std::string& hazard : monitor.findings()) throw std::runtime_error(hazard);
  figures.push_back(outcome.total_time / kCyclePs);
  return figures;
}

}  // namespace

void check_inference(const Subject& subject) {
  const auto infer_on = [&](const Hardware& hardware) {
    return figures_from_own_process([&] { return infer(hardware, subject.registry); });
  };
  Hardware usual = default_hardware(subject.registry.catalogue());
  usual.moves_data = true;
  const Figures expected = infer_on(usual);
  const Figures found = infer_on(subject.with_data(true));
  require(found.size() == expected.size(), "the run did not give logits for each step");
  const double largest = *std::max_element(expected.begin(), expected.end() - 1);
  for (std::size_t at = 0; at + 1 < found.size(); ++at) {
    require(std::abs(found[at] - expected[at]) <= kLogitTolerance * largest,
            "a logit is {:.4f}, and {:.4f} on the built-in models", found[at], expected[at]);
  }
  const double timing_cycles = infer_on(subject.with_data(false)).back();
  require(found.back() == timing_cycles, "the run took {} cycles, and {} without data",
          found.back(), timing_cycles);
}

}  // namespace vp_npu::contract
