#include "platform/cli/sweep/points.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "compiler/artefacts/planned_result.hpp"
#include "compiler/artefacts/ready_context.hpp"
#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/wording.hpp"
#include "models/npu/builtin_models.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/job/job.hpp"
#include "platform/sweep/point_store.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

void apply(const Choices& choices, Options& options) {
  for (const auto& [key, value] : choices) {
    const Result parsed = Result::parse(value);
    if (!names_a_file(key) || !parsed.is_string()) {
      options.request.settings.push_back(std::string(key).append("=").append(value));
    } else if (key == "model") {
      options.model = parsed.get<std::string>();
    } else {
      (key == "workload" ? options.request.workload : options.request.hardware) = parsed;
    }
  }
}

// The point's keys pass for --set, which the user did not type.
std::string reason_of(const InputError& error) {
  return (error.origin().source == kSetSource ? error.from("") : error).what();
}

class Planner {
 public:
  Point plan(const Options& options) {
    try {
      const Configuration configuration =
          configure(options.request, options.model, checkpoint(options), catalogue_);
      std::string inputs = digest("/proc/self/exe") + (options.fast ? " fast\n" : " exact\n");
      for (const std::string& plugin : configuration.hardware.plugins)
        inputs += digest(plugin) + "\n";
      inputs += Result::parse(configuration.resolved_workload).dump() + "\n" +
                Result::parse(configuration.resolved_hardware).dump();
      return {options, inputs, "", configuration.notices};
    } catch (const UnknownKeyError& error) {
      return {options, "", reason_of(error), {}, error};
    } catch (const InputError& error) {
      return {options, "", reason_of(error)};
    }
  }

 private:
  // A graph opens its model in another way.
  const Checkpoint& checkpoint(const Options& options) {
    const std::pair key(options.model, !options.model.empty() && names_graph(options.request));
    if (checkpoints_.count(key) == 0) {
      Checkpoint opened = open_model_for(options.request, options.model);
      opened.weights = nullptr;
      checkpoints_.emplace(key, std::move(opened));
    }
    return checkpoints_.at(key);
  }

  const std::string& digest(const fs::path& file) {
    std::string& known = digests_[file];
    if (known.empty()) {
      std::ostringstream bytes;
      bytes << std::ifstream(file, std::ios::binary).rdbuf();
      known = digest_of(bytes.str());
    }
    return known;
  }

  Catalogue catalogue_ = builtin_models().catalogue();
  std::map<std::pair<fs::path, bool>, Checkpoint> checkpoints_;
  std::map<fs::path, std::string> digests_;
};

// Another model may lack a parameter, but a key that no point takes is a mistake.
void check_keys(const Sweep& sweep, const std::vector<Point>& points) {
  for (const std::string& key : sweep.keys) {
    const Point* last = nullptr;
    bool is_taken = false;
    for (std::size_t index = 0; index < points.size(); ++index) {
      const Choices& choices = sweep.points[index];
      const auto is_it = [&](const auto& choice) { return choice.first == key; };
      if (std::none_of(choices.begin(), choices.end(), is_it)) continue;
      last = &points[index];
      is_taken |= !last->unknown_key || last->unknown_key->origin().key != printable(key);
    }
    if (last != nullptr && last->unknown_key && !is_taken)
      throw last->unknown_key->from(sweep.source);
  }
}

// An axis whose key is overridden would label equal runs differently.
void warn_of_twins(const Sweep& sweep, const std::vector<Point>& points, const Options& options) {
  std::map<std::string_view, std::size_t> first_with;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const Point& point = points[index];
    const std::size_t first = first_with.emplace(point.inputs, index).first->second;
    if (point.inputs.empty() || sweep.points[first] == sweep.points[index]) continue;
    return log_line(options, LogLevel::kWarning,
                    fmt::format("points {} and {} resolve to the same inputs, so a key of theirs "
                                "has no effect. {}",
                                first, index, fmt::join(point.notices, ". ")));
  }
}

}  // namespace

std::vector<Point> plan_points(const Sweep& sweep, const Options& options,
                               const fs::path& inline_workload) {
  Options base;
  base.fast = options.fast;
  base.request.shipped = options.request.shipped;
  base.request.load_plugin = options.request.load_plugin;
  base.request.workload = inline_workload;
  apply(sweep.base, base);
  if (!options.request.hardware.empty()) base.request.hardware = options.request.hardware;
  for (const std::string& setting : options.request.settings)
    base.request.settings.push_back(setting);

  Planner planner;
  std::vector<Point> points;
  for (const Choices& choices : sweep.points) {
    Options own = base;
    apply(choices, own);
    own.request.settings.emplace_back("model.weights_seed=null");  // values take no cycles
    points.push_back(planner.plan(own));
  }
  check_keys(sweep, points);
  warn_of_twins(sweep, points, options);
  return points;
}

Result run_point(const Point& point) {
  try {
    const Registry registry = builtin_models();
    Job job = compile_job(point.options, registry);
    const Inference inference = inference_of(job, point.options);
    Result result = describe_compiled(job.configuration, job.context);
    const InferenceOutcome outcome = run_inference(inference, job.configuration.hardware, registry);
    if (outcome.fault) throw std::runtime_error(*outcome.fault);
    add_measures(outcome, job.configuration.hardware, result);
    return {{"result", result}};
  } catch (const InputError& error) {
    return {{"status", "infeasible"}, {"reason", reason_of(error)}};
  }
}

}  // namespace vp_npu
