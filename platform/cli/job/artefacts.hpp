// The files that a compilation leaves, and that `exec` takes up again.
#pragma once

#include "compiler/emit/context_file.hpp"
#include "platform/cli/files/output_folder.hpp"
#include "platform/cli/job/job.hpp"

namespace vp_npu {

// Of a compiled job. `compile` adds the weights and the tokenizer, which a run has no use for.
void write_artefacts(const Job& job, const CostModel& costs, const Options& options,
                     OutputFolder& files);

// Throws InputError if the files are damaged, or if the options change what was compiled in.
Job load_job(const Options& options, const Catalogue& catalogue);

}  // namespace vp_npu
