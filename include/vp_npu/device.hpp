// The NPU as a coprocessor for text models, over the C driver. Link vp_npu::runtime.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "include/vp_npu/driver.h"
#include "include/vp_npu/hardware.hpp"

namespace vp_npu {

class Board;
class Npu;

struct ModelConfig {
  // A Hugging Face folder or config.json, a GGUF file, a workload, or a folder from `vp_npu
  // compile`.
  std::string model_path;
  std::uint32_t n_ctx = 0;            // tokens that the KV cache holds; 0 leaves it to the model
  std::vector<std::string> settings;  // each KEY=VALUE, such as "decode.batch=4"
  std::string tokenizer_path;         // if it is not the model's own
  bool chat = false;                  // texts are a user's turns, in the model's format
  bool approximate = false;  // a model_type that is not known runs for timing, from its usual keys
};

// The default is greedy.
struct SamplingOptions {
  float temperature = 0;
  std::uint32_t top_k = 0;
  float top_p = 1;
  std::uint32_t seed = 0;
};

struct InferenceRequest {
  std::string prompt;
  std::uint32_t n_predict = 128;  // new tokens, unless a stop token comes first
  SamplingOptions sampling;
  std::vector<std::uint32_t> prompt_ids;  // instead of `prompt`
  // Runs in a SystemC thread as the host takes each token. The text never splits a character.
  std::function<void(std::uint32_t token, const std::string& text)> on_token;
  std::optional<std::string> adapter;  // instead of the selected one; "" for none
};

// Times are simulated, and count from the call.
struct InferenceResult {
  std::vector<std::uint32_t> token_ids;
  std::string text;  // if there is a tokenizer
  bool met_stop_token = false;
  std::uint32_t cached_tokens = 0;  // that needed no prefill
  std::uint32_t prefilled_tokens = 0;
  double ttft_ms = 0;
  std::vector<double> token_times_ms;
  double total_ms = 0;  // of the call, so in a batch of all requests
};

// A fault, or a call that the device's state does not allow. Bad input is an InputError. The device
// stays usable after either.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An NPU in the caller's platform, and the memory that its models may take.
struct DeviceHooks {
  vp_npu_hooks npu;
  std::uint64_t memory_base;
  std::uint64_t memory_bytes;
};

// Is made before the simulation starts, and destroyed after it has run for the last time. Called
// from a SystemC thread, a function waits; from plain code it runs the simulation until it is done.
// While one runs, other threads and `on_token` may call only those that are const.
class Device {
 public:
  // These two build a platform of their own. The first has the preset `mobile`, and moves data.
  Device();
  explicit Device(const HardwareDescription& hardware);
  // This one has no GPU, and is for threads only.
  Device(const HardwareDescription& hardware, const DeviceHooks& hooks);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  // Both loads return their simulated milliseconds. If one fails, all stays as it was.
  void set_model_config(const ModelConfig& config);
  double load_model();
  double switch_model(const ModelConfig& config);
  void unload_model();
  bool is_model_loaded() const;
  std::vector<std::string> notices() const;  // what was assumed for the loaded model

  // LoRA adapters of PEFT, for a model that was loaded with model.lora.rank. They go with the
  // model. A load returns its simulated milliseconds, and replaces an adapter of that name unless
  // it fails.
  double load_adapter(const std::string& name, const std::string& path);
  void unload_adapter(const std::string& name);  // if it was selected, none is
  std::vector<std::string> adapters() const;
  // For the requests that follow; "" for none. With another adapter than before, a conversation's
  // next turn prefills all of it again.
  void select_adapter(const std::string& name);
  std::string selected_adapter() const;

  InferenceResult infer(const InferenceRequest& request);

  // Starts a conversation: each `infer` then goes on from the last. It ends with the model.
  void enable_kv_cache(bool prefer_sram = false);
  void disable_kv_cache();
  bool is_kv_cache_enabled() const;
  bool is_kv_cache_in_sram() const;
  std::uint64_t get_kv_cache_size() const;
  std::uint64_t get_kv_cache_addr() const;  // in SRAM, an offset

  // The last layers, or all if the model has no more.
  void set_gpu_layers(std::uint32_t layers);
  std::uint32_t get_gpu_layers() const;
  bool is_gpu_active() const;

  // They are on at first, at vector 0. Without them the host polls for tokens.
  void enable_token_interrupts(std::uint32_t vector);
  void disable_token_interrupts();
  bool are_interrupts_enabled() const;
  std::int64_t interrupts_taken(std::uint32_t vector) const;

  // Returns the index of its result. The requests know nothing of the conversation.
  std::size_t add_batch_request(const InferenceRequest& request);
  void process_batch();  // empties the queue, unless it fails
  const std::vector<InferenceResult>& get_batch_results() const;
  void clear_batch();  // the queue and the results
  std::size_t get_batch_queue_size() const;

  void set_watchdog(std::uint32_t microseconds);
  std::uint32_t read_register(std::uint32_t offset) const;
  std::uint64_t read_counter(std::uint32_t offset) const;
  std::uint64_t free_memory_bytes() const;
  Npu& npu() const;  // of its own platform, for a Recorder

  Board& detail() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vp_npu
