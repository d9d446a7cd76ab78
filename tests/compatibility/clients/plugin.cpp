// A client of the plug-in interface: a model with a parameter and a counter.
#include <vp_npu/plugin.hpp>

namespace {

class OneLane : public vp_npu::VectorUnit {
 public:
  OneLane(const sc_core::sc_module_name& name, const vp_npu::ComponentContext& context)
      : VectorUnit(name, context),
        cycles_per_element_(context.parameters.integer("cycles_per_element")),
        elements_(context.probe.counter("vector.elements")) {}

 private:
  vp_npu::Cycles cycles(vp_npu::Opcode /*opcode*/, const vp_npu::Vector& vector) const override {
    elements_ += vector.rows * vector.cols;
    return vector.rows * vector.cols * cycles_per_element_;
  }

  std::int64_t cycles_per_element_;
  std::int64_t& elements_;
};

std::vector<vp_npu::Implementation> models() {
  return {vp_npu::implement<OneLane>(
      "one_lane", "takes one element at a time",
      {vp_npu::Parameter::integer("cycles_per_element", 1, 1, 100, "of any operation")})};
}

}  // namespace

extern "C" const vp_npu::Plugin* vp_npu_plugin() {
  return vp_npu::plugin_of<models>();
}
