// Scenario files and GPU layers on the command line.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/device_rig.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

const std::string kLoad = R"({"load_model": {"model_path": "tiny", "set": {"model.vocab_size": 200,
    "model.num_layers": 3, "model.weights_seed": 7, "model.weight_precision": "fp32",
    "model.activation_precision": "fp32", "decode.batch": 2}}})";

Finished run_steps(const Workspace& here, const std::string& steps) {
  here.write("s.json", R"({"steps": [)" + steps + "]}");
  return here.shell("vp_npu scenario s.json");
}

TEST_CASE("scenario: each step is run and reported") {
  const Workspace here;
  const Finished run = run_steps(here, kLoad + R"(, {"enable_kv_cache": true},
      {"infer": {"prompt_ids": [5, 6], "n_predict": 3}},
      {"switch_model": {"model_path": "none"}, "may_fail": true},
      {"set_gpu_layers": 2},
      {"infer": {"prompt_ids": [7], "n_predict": 2}},
      {"process_batch": [{"prompt_ids": [8], "n_predict": 1}, {"prompt_ids": [9], "n_predict": 4}]},
      {"unload_model": true})");
  CAPTURE(run.err);
  REQUIRE(run.status == 0);
  const Json result = here.json("out/s/result.json");
  const Json& steps = result["steps"];
  const Ids first = expected_tokens(small_config(), {5, 6}, 3);
  CHECK(steps[2]["requests"][0]["token_ids"] == first);
  CHECK(steps[3].contains("error"));
  CHECK(steps[5]["requests"][0]["token_ids"] ==
        expected_tokens(small_config(), joined({{5, 6}, first, {7}}), 2));
  CHECK(steps[5]["gpu"]["decode"]["hand_overs"] == 2);
  CHECK(steps[6]["requests"][1]["token_ids"] == expected_tokens(small_config(), {9}, 4));
  CHECK(steps[7]["state"]["model_loaded"] == false);
  CHECK(contains(run.out, "1 prefilled after 5 cached"));
  CHECK(here.has("out/s/trace.vcd"));
}

TEST_CASE("scenario: the shipped one has no hazard") {
  CHECK(result_of(Workspace(), "scenario conversation --check")["check"]["hazards"] == 0);
}

TEST_CASE("scenario: a mistake names its step, and the steps before it are kept") {
  const Workspace here;
  const auto refused = [&](const std::string& steps, int status, const char* part) {
    const Finished run = run_steps(here, steps);
    CAPTURE(steps, run.err);
    CHECK(run.status == status);
    CHECK(contains(run.err, part));
  };
  refused(R"({"infr": {}})", 2, "infer");
  refused(R"({"infer": {"prompt_ids": [1], "n_predict": -1}})", 2, "steps[0].infer.n_predict");
  refused(R"({"unload_model": true, "set_gpu_layers": 1})", 2, "one action");
  refused(R"({"infer": {"prompt_ids": [1]}})", 1, "no model is loaded");
  refused(kLoad + R"(, {"infer": {"prompt_ids": [200]}})", 2, "steps[1]");
  CHECK(here.json("out/s/result.json")["steps"].size() == 2);
}

TEST_CASE("model.gpu_layers moves work to the GPU, and neither tokens nor hazards") {
  const Workspace here;
  for (const char* more : {"decode.batch=2 --set hardware.cores=3",
                           "memory.kv_cache_layout=smart_mask", "model.architecture=gemma2"}) {
    const std::string tiny =
        "--workload tiny --check --trace none --set prefill.chunk_tokens=6"
        " --set model.activation_precision=fp32 --set " +
        std::string(more);
    const Json alone = result_of(here, tiny);
    for (const char* layers : {"1", "2"}) {
      CAPTURE(more, layers);
      const Json split = result_of(here, tiny + " --set model.gpu_layers=" + layers);
      CHECK(split["output"] == alone["output"]);
      const Json& decode = split["phases"]["decode"];
      CHECK(decode["gpu"]["hand_overs"] == 8);
      CHECK(decode["macs"].get<std::int64_t>() + decode["gpu"]["macs"].get<std::int64_t>() ==
            alone["phases"]["decode"]["macs"]);
    }
  }
  REQUIRE(here.shell("vp_npu compile --workload tiny --set model.gpu_layers=0 --out c").status ==
          0);
  CHECK(result_of(here, "exec c --set model.gpu_layers=1")["phases"]["decode"].contains("gpu"));
}

}  // namespace
}  // namespace vp_npu::test
