// How a Device loads, switches and frees models, on its own platform and on another.
#include <malloc.h>
#include <nlohmann/json.hpp>

#include "include/vp_npu/compiler.hpp"
#include "tests/support/catch.hpp"
#include "tests/system/device_rig.hpp"
#include "tests/system/small_model.hpp"
#include "tests/unit/npu/npu_rig.hpp"

namespace vp_npu::test {
namespace {

ModelConfig compiled(const ModelConfig& config, const std::filesystem::path& folder) {
  compile_to_folder({config.model_path, "", "", config.settings}, folder);
  return {folder};
}

void check_answers(Device& device, const ModelConfig& config) {
  Ids conversation;
  check_turn(device, config, conversation, 5);
}

std::int64_t heap_bytes() {
  const auto usage = mallinfo2();
  return static_cast<std::int64_t>(usage.uordblks + usage.hblkhd);
}

TEST_CASE("device: a load takes the time of the weights at the storage's rate") {
  Device usual(timing_hardware());
  Device slow(timing_hardware({"host.load_gbps=0.5"}));
  const ModelConfig config{"tiny",
                           0,
                           {"model.hidden_dim=1024", "model.head_dim=256", "model.ffn_dim=1024",
                            "model.vocab_size=1024", "model.weight_precision=fp16"}};
  // Each layer has five square matrices and two of half the size; two more hold the vocabulary.
  constexpr double kMegabytes = (2 * 6 + 2) * 1024 * 1024 * 2 / 1e6;
  CHECK(usual.switch_model(config) == Approx(kMegabytes / 2).epsilon(0.01));
  CHECK(slow.switch_model(config) == Approx(kMegabytes / 0.5).epsilon(0.01));
}

TEST_CASE("device: a failed switch leaves the old model and its conversation") {
  const Workspace here;
  write_model(here);
  here.shell("head -c 300 m/model.safetensors > cut && mv cut m/model.safetensors");
  const ModelConfig for_more_sram = compiled(
      small_config({"hardware.cores=2", "model.tensor_parallel=2"}), here.path() / "other");
  const ModelConfig cut_weights = compiled(small_config(), here.path() / "cut");
  here.shell("truncate -s 4096 cut/weights.bin");

  Device device(functional_hardware({"dram.capacity_gb=0.01"}));
  const ModelConfig config = small_config();
  device.switch_model(config);
  device.enable_kv_cache();
  const std::uint64_t free_bytes = device.free_memory_bytes();
  Ids conversation;
  for (const ModelConfig& bad :
       {ModelConfig{here.path() / "none"}, ModelConfig{here.path() / "m"}, for_more_sram,
        cut_weights, ModelConfig{"gemm"}, ModelConfig{"tinyllama"}, small_config({}, 1),
        small_config({"model.hidden_dim=0"}), small_config({"model.ffn_dim=65536"})}) {
    CAPTURE(bad.model_path, bad.settings);
    CHECK_THROWS_AS(device.switch_model(bad), InputError);
    CHECK(device.free_memory_bytes() == free_bytes);
    CHECK(check_turn(device, config, conversation, 2, 2).prefilled_tokens == 2);
  }
}

TEST_CASE("device: a new conversation that finds no room leaves the old one") {
  Device device(functional_hardware({"dram.capacity_gb=0.003"}));
  const ModelConfig config = small_config({}, 1000);
  device.switch_model(config);
  device.enable_kv_cache();
  Ids conversation;
  check_turn(device, config, conversation, 3);
  CHECK_THROWS_AS(device.enable_kv_cache(/*prefer_sram=*/true), InputError);
  CHECK(check_turn(device, config, conversation, 3).cached_tokens == 7);
}

TEST_CASE("device: GPU layers stay over a switch, unless the model has its own or no streams") {
  const Workspace here;
  Device device;
  for (const auto& [config, expected] : {std::pair{small_config(), 2U},
                                         {small_config({"model.gpu_layers=0"}), 0U},
                                         {compiled(small_config(), here.path()), 0U}}) {
    device.switch_model(small_config({"model.gpu_layers=2"}));
    device.switch_model(config);
    CHECK(device.get_gpu_layers() == expected);
    check_answers(device, small_config());
  }
}

TEST_CASE("device: a model that fits only alone replaces the old one") {
  Device device(functional_hardware({"dram.capacity_gb=0.005"}));
  const std::uint64_t empty = device.free_memory_bytes();
  for (const char* seed : {"model.weights_seed=1", "model.weights_seed=2"}) {
    const ModelConfig config = small_config({seed, "model.ffn_dim=1280"});
    device.switch_model(config);
    CHECK(device.free_memory_bytes() < empty / 2);
    check_answers(device, config);
  }
}

TEST_CASE("device: a thousand swaps leak neither host nor device memory") {
  const Workspace here;
  const std::vector<ModelConfig> sources{
      small_config({"model.num_layers=1", "model.ffn_dim=32"}),
      small_config({"model.num_layers=1", "model.ffn_dim=96", "model.weights_seed=8"})};
  const std::vector<ModelConfig> folders{compiled(sources[0], here.path() / "a"),
                                         compiled(sources[1], here.path() / "b")};
  Device device;
  const std::uint64_t empty = device.free_memory_bytes();
  const auto swap_often = [&](int swaps) {
    for (int swap = 0; swap < swaps; ++swap) {
      device.switch_model((swap % 50 < 2 ? sources : folders)[swap % 2]);
      device.enable_kv_cache();
      if (swap % 25 == 0) check_answers(device, sources[swap % 2]);
    }
    device.unload_model();
    return heap_bytes();
  };
  // The first half touches all the simulated DRAM that the second does.
  const std::int64_t settled = swap_often(500);
  CHECK(swap_often(500) - settled < 4000);  // the least block for each would make it 16,000
  CHECK(device.free_memory_bytes() == empty);
}

TEST_CASE("device: it reads and streams text with a checkpoint's tokenizer") {
  const Workspace here;
  write_model(here);
  const auto expected = [&](const std::string& prompt) -> std::string {
    return result_of(here,
                     "--model m --set decode.loop_mode=fixed --set decode.max_new_tokens=3 "
                     "--prompt " +
                         prompt)["output"]["text"];
  };
  Device device;
  device.switch_model({here.path() / "m", 0, {"decode.loop_mode=fixed"}});
  device.enable_kv_cache();
  std::string streamed;
  InferenceRequest request{"abc", 3};
  request.on_token = [&](std::uint32_t /*token*/, const std::string& text) { streamed += text; };
  const std::string answer = device.infer(request).text;
  CHECK(answer == expected("abc"));
  CHECK(streamed == answer);
  CHECK(device.infer({"de", 3}).text == expected("abc" + answer + "de"));
  CHECK(contains(message_of<InputError>([&] {
                   device.switch_model({here.path() / "m", 21});
                 }),
                 "2 to 20"));
}

TEST_CASE("device: it runs experts by their router, or for timing by the seed") {
  const ModelConfig config = small_config({"model.num_experts=8", "model.experts_per_token=2"});
  Device device;
  Device timed(timing_hardware());
  const auto prefill_bytes = [&](Device& which) {
    which.switch_model(config);
    which.infer(request_of(some_ids(30), 0));
    return static_cast<double>(which.read_counter(VP_NPU_REG_READ_BYTES));
  };
  // Thirty tokens reach nearly every expert. A router without values would choose the same two.
  CHECK(prefill_bytes(timed) == Approx(prefill_bytes(device)).epsilon(0.2));
  check_answers(device, config);
}

TEST_CASE("device: it approximates an unknown family on request, and refuses a draft") {
  const Workspace here;
  write_model(here);
  here.shell("sed -i s/llama/future/ m/config.json");
  Device device(timing_hardware());
  ModelConfig config{here.path() / "m"};
  CHECK_THROWS_AS(device.switch_model(config), InputError);
  config.approximate = true;
  device.switch_model(config);
  CHECK(contains(device.notices().at(0), "approximation"));
  CHECK(device.infer(request_of({1, 2}, 3)).token_ids.size() == 3);
  CHECK(contains(message_of<InputError>([&] { device.switch_model({"llama-3.1-8b-speculative"}); }),
                 "draft model"));
}

TEST_CASE("device: it drives an NPU in another platform through the driver's hooks") {
  NpuRig rig;
  rig.simulate([&] {
    Device device(functional_hardware(), {rig.device.hooks, 0x100000, 0x1000000});
    const ModelConfig config = small_config({"decode.batch=2"});
    device.switch_model(config);
    device.enable_kv_cache();
    Ids conversation;
    for (const std::size_t tokens : {9, 2}) check_turn(device, config, conversation, tokens);
    device.disable_token_interrupts();
    check_batch(device, config, 3);
    CHECK_THROWS_AS(device.set_gpu_layers(1), DeviceError);
  });
}

}  // namespace
}  // namespace vp_npu::test
