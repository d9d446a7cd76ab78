// An integrator's program, which exports no symbols. It holds a model of its own and the MAC array
// of the hardware file in its argument against the contract.
#include <iostream>
#include <vp_npu/contract.hpp>
#include <vp_npu/npu.hpp>
#include <vp_npu/plugin.hpp>

namespace {

class OneLane : public vp_npu::VectorUnit {
 public:
  OneLane(const sc_core::sc_module_name& name, const vp_npu::ComponentContext& context)
      : VectorUnit(name, context) {}

 private:
  vp_npu::Cycles cycles(vp_npu::Opcode /*opcode*/, const vp_npu::Vector& vector) const override {
    return vector.rows * vector.cols;
  }
};

}  // namespace

int sc_main(int argc, char** argv) {
  if (argc != 2) return 2;
  vp_npu::Registry registry = vp_npu::builtin_models();
  registry.add(vp_npu::implement<OneLane>("one_lane", "takes an element a cycle"));
  const auto hardware =
      vp_npu::HardwareDescription::load(argv[1], {{"vector.model=one_lane"}, false, &registry});
  int status = 0;
  for (const char* role : {"vector", "mac"}) {
    for (const vp_npu::ClauseResult& result : vp_npu::check_contract(role, hardware)) {
      if (result.verdict != vp_npu::ClauseVerdict::kBroken) continue;
      std::cerr << role << ", " << result.clause << ": " << result.detail << '\n';
      status = 1;
    }
  }
  return status;
}
