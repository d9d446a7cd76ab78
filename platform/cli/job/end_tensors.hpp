// The inputs and outputs of a graph without tokens, as .npy files. Bad input is an InputError.
#pragma once

#include <string>
#include <vector>

#include "platform/cli/files/output_folder.hpp"
#include "platform/cli/job/job.hpp"
#include "platform/cli/result.hpp"

namespace vp_npu {

// Refuses --input unless the job computes values from that many tensors.
void check_input_files(const Job& job, const Options& options);

// In the order of the context's inputs. Without files they are random, and a notice says so.
std::vector<Tensor> read_input_tensors(Job& job, const Options& options);

// Stages their files, and sets the result's `output`.
void write_output_tensors(const Job& job, const std::vector<Tensor>& outputs,
                          const Options& options, OutputFolder& files, Result& result);

// Those that an earlier run left in the folder.
std::vector<std::string> earlier_output_tensors(const OutputFolder& files);

}  // namespace vp_npu
