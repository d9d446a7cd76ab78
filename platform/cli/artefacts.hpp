// The files that a compilation leaves, and that `exec` takes up again.
#pragma once

#include "compiler/compiler.hpp"
#include "compiler/emit/context_file.hpp"
#include "compiler/workload/configuration.hpp"
#include "platform/cli/options.hpp"
#include "platform/cli/output_folder.hpp"
#include "platform/soc/inference.hpp"

namespace vp_npu {

// A context that is ready to simulate.
struct Job {
  Configuration configuration;
  Context context;
  WeightWriter write_weights;  // in functional runs
};

// The job refers to `compilation`.
Job job_of(const Compilation& compilation, Configuration configuration);

// `compile` adds weights.bin, which a run has no use for.
void write_artefacts(const Compilation& compilation, const Job& job, const CostModel& costs,
                     const Options& options, OutputFolder& files);

// Throws InputError if the files are damaged, or if the options change what was compiled in.
Job load_job(const Options& options, const Catalogue& catalogue);

}  // namespace vp_npu
