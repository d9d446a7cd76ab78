#include "tests/unit/plugin/planted_models.hpp"

#include <cstdlib>
#include <unistd.h>

#include "models/npu/builtin_models.hpp"
#include "models/numerics/kernels.hpp"
#include "models/plugin/entry_point.hpp"

namespace vp_npu::test {
namespace {

using sc_core::sc_module_name;
using sc_core::sc_time;

template <class RoleClass>
class Flawed : public RoleClass {
 public:
  Flawed(const sc_module_name& name, const ComponentContext& context)
      : RoleClass(name, context), time(context.clock), flaw_(context.parameters.text("flaw")) {}

 protected:
  bool has(const char* flaw) const { return flaw_ == flaw; }

  const Clock& time;

 private:
  std::string flaw_;
};

Cycles product_cycles(const Matmul& matmul) {
  return ceil_div(matmul.m * matmul.n * matmul.k, 64);
}

class PlantedMac : public Flawed<MacArray> {
 public:
  using Flawed::Flawed;

 private:
  MatmulPasses passes(const Matmul& /*matmul*/) const override { return {}; }
  double peak_macs_per_cycle(DataType /*type*/) const override { return has("low_peak") ? 8 : 64; }
  Cycles cycles(const Matmul& matmul) const override { return product_cycles(matmul); }
  bool computes(const Matmul& /*matmul*/) const override { return true; }

  Cycles compute(const Matmul& matmul, std::uint8_t* memory) override {
    if (has("crashes")) std::abort();
    Matmul done = matmul;
    if (has("never_accumulates")) done.accumulate = 0;
    if (has("ignores_scales")) done.a.scale_type = 0;
    if (memory != nullptr) compute_matmul(done, memory);
    if (has("sees_values") && memory != nullptr) return cycles(matmul) + 1;
    if (has("sees_host")) return cycles(matmul) + getpid();
    return cycles(matmul) * (has("outruns_formula") ? 2 : 1);
  }
};

class PlantedVector : public Flawed<VectorUnit> {
 public:
  using Flawed::Flawed;

 private:
  Cycles cycles(Opcode /*opcode*/, const Vector& vector) const override {
    return vector.rows * (has("wraps") ? vector.cols % 512 : vector.cols);
  }
};

class PlantedDma : public Flawed<DmaEngine> {
 public:
  using Flawed::Flawed;

 private:
  Cycles setup_cycles() const override { return has("hidden_setup") ? 100 : 16; }
  Cycles stream_cycles(const Shape& shape) const override { return ceil_div(shape.bytes(), 64); }
};

class PlantedSram : public Flawed<Sram> {
 public:
  using Flawed::Flawed;

 private:
  SramTiming serve(const SramClaim& claim) override {
    if (has("waits")) wait(time.cycles(1));
    return {has("hurries_engines") ? claim.engine_cycles / 2 : claim.engine_cycles, 0};
  }
};

class PlantedInterconnect : public Flawed<Interconnect> {
 public:
  using Flawed::Flawed;

 private:
  void carry(tlm::tlm_generic_payload& payload, double /*bytes*/, sc_time& delay) override {
    auto* tile = payload.get_extension<TileExtension>();
    if (has("loses_indices") && tile != nullptr) tile->plane_indices = nullptr;
    memory->b_transport(payload, delay);
    if (has("hides_errors")) payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
};

class PlantedDram : public Flawed<Dram> {
 public:
  using Flawed::Flawed;

 private:
  void take_time(Direction /*direction*/, const Region& region, sc_time& delay) override {
    const sc_time& now = sc_core::sc_time_stamp();
    const sc_time arrival = has("drops_delay") ? now : now + delay;
    const sc_time start = has("unshared") ? arrival : std::max(arrival, busy_until_);
    busy_until_ = start + time.picoseconds(50.0 * region.shape.bytes());
    delay = busy_until_ - now;
  }

  sc_time busy_until_;
};

class PlantedProcessor : public CommandProcessor {
 public:
  PlantedProcessor(const sc_module_name& name, const ComponentContext& context)
      : CommandProcessor(name) {
    sc_core::sc_spawn([this, finishes = context.parameters.text("flaw") == "runs_nothing"] {
      for (;;) {
        control->await_doorbell();
        if (finishes) control->finish(std::nullopt);
      }
    });
  }
};

template <class Module>
Implementation planted(const std::vector<std::string>& flaws, Implementation::CostHook costs = {}) {
  return implement<Module>("planted", "", {Parameter::choice("flaw", flaws, "")}, std::move(costs));
}

}  // namespace

Registry with_planted_models() {
  Registry registry = builtin_models();
  registry.add(planted<PlantedMac>(
      {"none", "low_peak", "crashes", "never_accumulates", "ignores_scales", "sees_values",
       "sees_host", "outruns_formula"},
      [](const Parameters&, CostModel& costs) { costs.matmul_cycles = product_cycles; }));
  registry.add(planted<PlantedVector>({"none", "wraps"}));
  registry.add(planted<PlantedDma>(
      {"none", "hidden_setup"},
      [](const Parameters&, CostModel& costs) { costs.dma_setup_cycles = 16; }));
  registry.add(planted<PlantedSram>({"none", "waits", "hurries_engines"}));
  registry.add(planted<PlantedInterconnect>({"none", "loses_indices", "hides_errors"}));
  registry.add(planted<PlantedDram>({"none", "drops_delay", "unshared"}));
  registry.add(planted<PlantedProcessor>({"runs_nothing", "never_finishes"}));
  return registry;
}

}  // namespace vp_npu::test
