// Whole inferences against what can be counted on paper.
#include "tests/support/catch.hpp"
#include "tests/system/trial.hpp"

namespace vp_npu::test {
namespace {

constexpr std::int64_t kLayers = 2, kHidden = 1024, kHeads = 16, kHeadDim = 64, kFfn = 2816;
constexpr std::int64_t kVocabulary = 4000, kPrompt = 600, kSteps = 2;

TrialResult time_with(const std::vector<std::string>& settings) {
  Trial trial{
      {"model.hidden_dim=1024", "model.num_heads=16", "model.num_kv_heads=4", "model.ffn_dim=2816",
       "model.vocab_size=4000", "model.weight_precision=int8", "model.activation_precision=fp16",
       "prefill.max_seq_len=600", "decode.max_new_tokens=2"},
      false};
  trial.settings.insert(trial.settings.end(), settings.begin(), settings.end());
  TrialResult result = run_trial(trial);
  CAPTURE(settings, result.error, result.hazards);
  REQUIRE((result.error.empty() && result.hazards.empty()));
  return result;
}

TEST_CASE("MACs and decode traffic follow the closed forms for any grouping of heads") {
  const std::int64_t kv_heads = GENERATE(1, 4, 16);
  const TrialResult result = time_with({"model.num_kv_heads=" + std::to_string(kv_heads)});
  const std::int64_t body = kLayers * kHidden * (2 * (kHeads + kv_heads) * kHeadDim + 3 * kFfn);
  const std::int64_t head = kHidden * kVocabulary;
  const std::int64_t per_score = 2 * kLayers * kHeads * kHeadDim;
  const std::int64_t attended = (kPrompt + 1) + (kPrompt + 2);
  CHECK(result.macs[0] == body * kPrompt + per_score * kPrompt * (kPrompt + 1) / 2 + head);
  CHECK(result.macs[1] == (body + head) * kSteps + per_score * attended);

  // Keys and values are read once per KV head. Scales and gains add a little.
  const double least_bytes =
      (body + head) * kSteps + attended * 2 * kLayers * kv_heads * kHeadDim * 2;
  CHECK(result.dram_read_bytes[1] >= least_bytes);
  CHECK(result.dram_read_bytes[1] < 1.01 * least_bytes);
  const double peak_bytes_per_ps = 4 * 2 * 4266e-6;
  CHECK(result.phase_ps[1] > least_bytes / peak_bytes_per_ps);
  CHECK(result.phase_ps[1] < least_bytes / peak_bytes_per_ps / 0.8);
}

TEST_CASE("poorer hardware or more work takes longer") {
  const TrialResult base = time_with({});
  for (const char* change :
       {"hardware.mac.rows=32", "hardware.mac.cols=32", "hardware.clock_mhz=500",
        "hardware.vector.lanes=16", "hardware.sram.size_kb=32", "hardware.sram.banks=2",
        "hardware.mac.overlap_weight_load=false", "model.activation_precision=fp32",
        "prefill.chunk_tokens=8"}) {
    CAPTURE(change);
    CHECK(time_with({change}).phase_ps[0] > 1.05 * base.phase_ps[0]);
  }
  for (const char* change :
       {"memory.dram_bandwidth_gbps=17", "model.vocab_size=8000", "model.weight_precision=fp16",
        "model.lm_head_precision=fp16", "model.num_kv_heads=16", "hardware.sram.size_kb=32"}) {
    CAPTURE(change);
    CHECK(time_with({change}).phase_ps[1] > 1.05 * base.phase_ps[1]);
  }
}

TEST_CASE("the min_energy policy trades time for DRAM traffic") {
  const TrialResult fast =
      time_with({"hardware.sram.size_kb=128", "constraints.prefill_tile_policy=min_latency"});
  const TrialResult frugal =
      time_with({"hardware.sram.size_kb=128", "constraints.prefill_tile_policy=min_energy"});
  CHECK(frugal.dram_read_bytes[0] < fast.dram_read_bytes[0]);
  CHECK(frugal.phase_ps[0] > fast.phase_ps[0]);
}

}  // namespace
}  // namespace vp_npu::test
