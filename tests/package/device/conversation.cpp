// Two turns on a Device, with the manual's includes.
#include <iostream>
#include <systemc>
#include <vp_npu/device.hpp>

int sc_main(int /*argc*/, char** /*argv*/) {
  vp_npu::Device npu;
  npu.set_model_config({"tiny", /*n_ctx=*/64});
  npu.load_model();
  npu.enable_kv_cache();
  const vp_npu::InferenceRequest request{"", /*n_predict=*/4, {}, {1, 2, 3}};
  npu.infer(request);
  std::cout << npu.infer(request).cached_tokens << '\n';
  return 0;
}
