// Conversations, batches, tokens and the GPU, through the Device class.
#include <array>
#include <systemc>

#include "firmware/registers.h"
#include "tests/support/catch.hpp"
#include "tests/system/device_rig.hpp"

namespace vp_npu::test {
namespace {

// K and V of 2 heads of 16 fp32 values.
constexpr std::uint64_t kCacheBytesPerToken = std::uint64_t{kDeviceLayers} * 2 * 2 * 16 * 4;

template <class Error = InputError>
void check_refused(const std::function<void()>& call, const std::string& cause) {
  const std::string message = message_of<Error>(call);
  CAPTURE(message, cause);
  CHECK(contains(message, cause));
}

TEST_CASE("device: a second turn gives the tokens of one long prompt, and sooner") {
  Device device;
  for (const char* layout : {"memory.kv_cache_layout=static", "memory.kv_cache_layout=smart_mask",
                             "decode.kv_read_stride_bytes=512"}) {
    const ModelConfig config = small_config({layout, "prefill.chunk_tokens=8"}, 128);
    device.set_model_config(config);
    device.load_model();
    device.enable_kv_cache();
    Ids conversation;
    const InferenceResult first = check_turn(device, config, conversation, 70);
    const Ids long_prompt = joined({conversation, some_ids(3)});
    const InferenceResult second = check_turn(device, config, conversation, 3);
    check_turn(device, config, conversation, 19);
    CHECK(second.cached_tokens == 74);
    CHECK(second.prefilled_tokens == 3);
    CHECK(second.ttft_ms < first.ttft_ms / 2);

    device.disable_kv_cache();
    CHECK_FALSE(device.is_kv_cache_enabled());
    const InferenceResult whole = device.infer(request_of(long_prompt, 4));
    CHECK(whole.token_ids == second.token_ids);
    CHECK(second.ttft_ms < whole.ttft_ms / 2);
  }
}

TEST_CASE("device: the cache follows from the context, and is in SRAM if asked and it fits") {
  Device device;
  const auto read_in_turn = [&](const ModelConfig& config, bool prefers_sram) {
    device.switch_model(config);
    device.enable_kv_cache(prefers_sram);
    CHECK(device.get_kv_cache_size() == config.n_ctx * kCacheBytesPerToken);
    Ids conversation;
    check_turn(device, config, conversation, 40);
    const std::uint64_t before = device.read_counter(VP_NPU_REG_READ_BYTES);
    check_turn(device, config, conversation, 1);
    return device.read_counter(VP_NPU_REG_READ_BYTES) - before;
  };
  const std::uint64_t from_dram = read_in_turn(small_config(), false);
  CHECK_FALSE(device.is_kv_cache_in_sram());
  const std::uint64_t from_sram = read_in_turn(small_config(), true);
  CHECK(device.is_kv_cache_in_sram());
  CHECK(device.get_kv_cache_addr() + device.get_kv_cache_size() == 512 * 1024);
  CHECK(from_dram - from_sram >= kCacheBytesPerToken * 5 * 44);  // five passes over the first turn

  read_in_turn(small_config({}, 1024), true);
  CHECK_FALSE(device.is_kv_cache_in_sram());
  CHECK(contains(Catch::Detail::stringify(device.notices()), "DRAM"));
  device.unload_model();
  CHECK(device.get_kv_cache_size() == 0);
}

TEST_CASE("device: overriding a file is no news, but overriding a setting is") {
  Device device(HardwareDescription::load("mobile", {{"mac.rows=16"}}));
  device.switch_model({"tiny", 64, {"decode.batch=2", "decode.batch=3"}});
  std::vector<std::string> overrides;
  for (const std::string& notice : device.notices()) {
    if (contains(notice, " overrides ")) overrides.push_back(notice);
  }
  REQUIRE(overrides.size() == 1);
  CHECK(overrides[0] == "decode.batch = 3 (--set) overrides decode.batch = 2 (--set)");
}

TEST_CASE("device: each request has its own length and sampling, alone and in a batch") {
  Device device;
  const ModelConfig config = small_config({"decode.batch=3"});
  device.switch_model(config);
  const Ids prompt = some_ids(5);
  const Ids greedy = expected_tokens(config, prompt, 12);
  const std::array<SamplingOptions, 7> ways{
      {{}, {5, 1}, {5, 0, 1e-6F}, {5, 0, 1, 1}, {5, 0, 1, 2}, {5, 20, 1, 1}, {5, 20, 0.5F, 1}}};
  std::vector<Ids> alone;
  for (const SamplingOptions& way : ways) {
    const InferenceRequest request = request_of(prompt, 12 - alone.size(), way);
    alone.push_back(device.infer(request).token_ids);
    const bool leaves_one_choice = alone.size() <= 3;
    CHECK(alone.back().size() == request.n_predict);
    CHECK(std::equal(alone.back().begin(), alone.back().end(), greedy.begin()) ==
          leaves_one_choice);
    device.add_batch_request(request);
  }
  CHECK_FALSE(std::equal(alone[4].begin(), alone[4].end(), alone[3].begin()));
  device.process_batch();
  for (std::size_t index = 0; index < ways.size(); ++index)
    CHECK(device.get_batch_results().at(index).token_ids == alone[index]);
}

TEST_CASE("device: a queue of any length gives each prompt its own tokens") {
  Device device;
  for (const char* batch : {"decode.batch=1", "decode.batch=3"}) {
    const ModelConfig config = small_config({batch});
    device.switch_model(config);
    for (const std::size_t requests : {0, 1, 3, 8}) check_batch(device, config, requests);
  }
  std::vector<std::uint32_t> shown;
  for (std::uint32_t index = 0; index < 5; ++index) {
    InferenceRequest request = request_of(some_ids(2), 2);
    request.on_token = [&](std::uint32_t /*token*/, const std::string& /*text*/) {
      CHECK(device.read_register(VP_NPU_REG_BATCH_SIZE) == 5);
      shown.push_back(device.read_register(VP_NPU_REG_BATCH_IDX));
    };
    device.add_batch_request(request);
  }
  device.process_batch();
  CHECK(shown == Ids{0, 1, 2, 0, 1, 2, 3, 4, 3, 4});
  device.add_batch_request(request_of({1}, 1));
  device.clear_batch();
  CHECK(device.get_batch_queue_size() == 0);
  CHECK(device.get_batch_results().empty());
}

// Its KV cache is 0.2% of the weights that a step reads.
TEST_CASE("device: four prompts decode at least three times as fast in total as one") {
  Device device(timing_hardware());
  const auto tokens_per_ms = [&](std::uint32_t batch) {
    constexpr std::uint32_t kSteps = 5;
    device.switch_model(
        {"llama-3.2-1b", 128, {"model.num_layers=2", "decode.batch=" + std::to_string(batch)}});
    for (std::uint32_t index = 0; index < batch; ++index)
      device.add_batch_request(request_of(some_ids(32), kSteps));
    device.process_batch();
    const InferenceResult& last = device.get_batch_results().back();
    return batch * kSteps / (last.total_ms - last.ttft_ms);
  };
  CHECK(tokens_per_ms(4) > 3 * tokens_per_ms(1));
}

TEST_CASE("device: any split with the GPU gives the same tokens, even within a conversation") {
  Device one_core;
  Device two_cores(functional_hardware({"cores=2"}));
  using Case = std::pair<Device*, std::string>;
  for (const auto& [device, setting] : {Case{&one_core, "decode.batch=2"},
                                        {&one_core, "memory.kv_cache_layout=smart_mask"},
                                        {&one_core, "memory.kv_cache_location=sram"},
                                        {&two_cores, "decode.batch=2"}}) {
    const ModelConfig config = small_config({setting, "prefill.chunk_tokens=8"}, 96);
    device->switch_model(config);
    device->enable_kv_cache();
    Ids conversation;
    for (const std::uint32_t layers : {0, 1, 3, 2, 9, 0}) {
      CAPTURE(layers);
      device->set_gpu_layers(layers);
      CHECK(device->get_gpu_layers() == layers);
      CHECK(device->is_gpu_active() == (layers != 0));
      check_turn(*device, config, conversation, 9 + layers % 2, 2);
      check_batch(*device, config, 2);
    }
  }
}

TEST_CASE("device: the GPU takes its layers' work from the NPU, and each hand-over its latency") {
  Device usual(timing_hardware());
  Device slow(timing_hardware({"gpu.launch_us=1030"}));
  const auto run = [](Device& device, std::uint32_t layers) {
    device.switch_model(small_config());
    device.set_gpu_layers(layers);
    const std::uint64_t before = device.read_counter(VP_NPU_REG_MACS);
    const double total_ms = device.infer(request_of({1}, 3)).total_ms;
    return std::pair(total_ms, device.read_counter(VP_NPU_REG_MACS) - before);
  };
  // Four passes of one token: the layers' matrices, and attention over 1 to 4 positions.
  constexpr std::uint64_t kLayerMacs = 4 * 64 * (64 + 32 + 32 + 64 + 3 * 176) + 10 * 2 * 64;
  CHECK(run(usual, 0).second - run(usual, 2).second == 2 * kLayerMacs);
  CHECK(run(slow, 2).first - run(usual, 2).first == Approx(4).epsilon(0.01));
  CHECK(run(slow, 0).first == Approx(run(usual, 0).first).epsilon(0.02));
}

TEST_CASE("device: tokens come by interrupts at the chosen vector, or by polling") {
  Device device(functional_hardware({"host.poll_us=2000"}));
  const ModelConfig config = small_config();
  device.switch_model(config);
  const InferenceRequest request = request_of(some_ids(3), 40);
  const Ids expected = expected_tokens(config, request.prompt_ids, 40);

  device.enable_token_interrupts(37);
  CHECK(device.are_interrupts_enabled());
  const InferenceResult interrupted = device.infer(request);
  CHECK(interrupted.token_ids == expected);
  CHECK(device.interrupts_taken(37) == 40 + 2);
  CHECK(device.interrupts_taken(0) == 0);

  // The FIFO fills twice, and holds the device back until the next poll.
  device.disable_token_interrupts();
  CHECK_FALSE(device.are_interrupts_enabled());
  const InferenceResult polled = device.infer(request);
  CHECK(polled.token_ids == expected);
  CHECK(device.interrupts_taken(37) == 40 + 2 + 2);
  CHECK(polled.token_times_ms[15] - polled.ttft_ms == Approx(2).epsilon(0.01));
  CHECK(polled.token_times_ms[31] - polled.ttft_ms == Approx(4).epsilon(0.01));
  check_refused([&] { device.enable_token_interrupts(256); }, "0 to 255");
}

TEST_CASE("device: a thread gets what plain code gets, and others run meanwhile") {
  Device device;
  const ModelConfig config = small_config();
  device.switch_model(config);
  const InferenceRequest request = request_of(some_ids(6), 5);
  const InferenceResult plain = device.infer(request);
  InferenceResult threaded;
  sc_core::sc_spawn([&] { threaded = device.infer(request); });
  std::string refusal;
  std::uint32_t status = 0;
  sc_core::sc_spawn([&] {
    sc_core::wait(plain.ttft_ms / 2, sc_core::SC_MS);
    status = device.read_register(VP_NPU_REG_STATUS);
    refusal = message_of<DeviceError>([&] { device.unload_model(); });
  });
  sc_core::sc_start();
  CHECK(threaded.token_ids == expected_tokens(config, request.prompt_ids, 5));
  CHECK(threaded.total_ms == Approx(plain.total_ms).epsilon(0.02));
  CHECK((status & VP_NPU_STATUS_BUSY) != 0);
  CHECK(contains(refusal, "busy"));
  check_refused<DeviceError>([] { const Device late; }, "the simulation has started");
}

TEST_CASE("device: it works on through somebody's pause, and answers after a stop") {
  Device device;
  const ModelConfig config = small_config();
  device.switch_model(config);
  sc_core::sc_spawn([] {
    sc_core::wait(20, sc_core::SC_US);
    sc_core::sc_pause();
  });
  Ids conversation;
  check_turn(device, config, conversation, 5);
  check_refused([&] { device.read_register(0x70); }, "no such register");
  check_refused([&] { device.read_counter(VP_NPU_REG_TOKENS_HI); }, "no such counter");
  sc_core::sc_stop();
  CHECK(device.read_counter(VP_NPU_REG_TOKENS) == 4);
  check_refused<DeviceError>([&] { device.unload_model(); }, "has stopped");
}

TEST_CASE("device: a refusal, a fault or a callback's exception loses no conversation") {
  Device device;
  check_refused<DeviceError>([&] { device.infer(request_of({1}, 1)); }, "load_model");
  check_refused([&] { device.load_model(); }, "set_model_config");
  const ModelConfig config = small_config();
  device.switch_model(config);
  device.enable_kv_cache();
  Ids conversation;
  check_turn(device, config, conversation, 20);

  check_refused([&] { device.infer(request_of({200}, 1)); }, "below 200");
  check_refused([&] { device.infer(request_of({1}, 40)); }, "lower it to 39");
  check_refused([&] { device.infer(request_of(some_ids(41), 0)); }, "allows 64");
  check_refused([&] { device.infer(request_of({1}, 1, {-1})); }, "temperature");
  check_refused([&] { device.infer({"text"}); }, "no tokenizer");
  check_refused([&] { device.add_batch_request({}); }, "one prompt");
  CHECK(check_turn(device, config, conversation, 2).cached_tokens == 24);

  device.set_watchdog(1);
  check_refused<DeviceError>([&] { device.infer(request_of({1}, 1)); }, "watchdog");
  device.set_watchdog(0);
  check_turn(device, config, conversation, 3);

  InferenceRequest request = request_of({1}, 5);
  request.on_token = [](auto&&...) { throw std::length_error("enough"); };
  check_refused<std::length_error>([&] { device.infer(request); }, "enough");
  check_turn(device, config, conversation, 64 - conversation.size() - 4);
}

TEST_CASE("device: all features work together") {
  Device device(functional_hardware({"cores=2", "transport=lt"}));
  const std::uint64_t empty = device.free_memory_bytes();
  for (const char* seed : {"model.weights_seed=7", "model.weights_seed=8"}) {
    const ModelConfig config = small_config({seed, "decode.batch=2"});
    CHECK(device.switch_model(config) > 0);
    device.enable_token_interrupts(9);
    device.enable_kv_cache(/*prefer_sram=*/true);
    CHECK(device.is_kv_cache_in_sram());
    device.set_gpu_layers(1);
    Ids conversation;
    check_turn(device, config, conversation, 11);
    check_refused([&] { device.switch_model({"no/such/model"}); }, "no/such/model");
    CHECK(check_turn(device, config, conversation, 2).cached_tokens == 15);
    device.disable_token_interrupts();
    check_batch(device, config, 3);
    device.set_gpu_layers(2);
    check_turn(device, config, conversation, 5);
  }
  CHECK(device.interrupts_taken(9) > 2 * 8);
  device.unload_model();
  CHECK(device.read_register(VP_NPU_REG_STATUS) == VP_NPU_STATUS_DONE);
  CHECK(device.free_memory_bytes() == empty);
}

}  // namespace
}  // namespace vp_npu::test
