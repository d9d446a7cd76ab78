// Writes one core's section of a phase's stream. Calls are in call_schedule.cpp, and pipelines in
// pipeline_schedule.cpp.
#pragma once

#include <vector>

#include "compiler/schedule/operator_scope.hpp"

namespace vp_npu {

class SectionSchedule {
 public:
  SectionSchedule(const Target& target, const PhasePlan& plan, std::int64_t core);

  std::vector<Instruction> build() &&;

 private:
  Expr first_sequence();
  Expr adapter_base();
  Span launch_layers();
  void encode();
  void prefill();
  void decode();
  void verify();

  // Each sets up `pass_`.
  void start_encoding();
  void start_chunk(const Expr& prompt, const Expr& length, const Expr& done);
  void start_step(const Expr& step);
  void start_pass(const Expr& tokens, const Expr& tokens_done);

  void body();
  void layers();
  void each_layer(const Program::Body& visit);
  Expr is_windowed(const Expr& layer);
  void head_of_prompt(const Expr& length);
  void head(const Expr& last_row, const Expr& tokens_before);
  void run(Stage stage);

  bool serves() const { return target_.graph.offload >= Offload::kServes; }
  void call_gpu();
  void resume_pass();
  void serve_layers();
  void serve_parts();

  void decode_in_pipeline();
  void pass_group(const Expr& stop_tokens);
  std::int64_t own_stage() const;
  void await_stage_before();
  void signal_next_stage(std::int64_t count);

  const Target& target_;
  const PhasePlan& plan_;
  Core core_;
  Program program_;
  Expr gpu_layers_;  // the first register that is given out, as kGpuLayersRegister is
  WeightStream stream_;
  Sequences sequences_;
  PassValues pass_;
  Place start_;
  std::int64_t part_ = 0;  // whose operators `run` takes
};

}  // namespace vp_npu
