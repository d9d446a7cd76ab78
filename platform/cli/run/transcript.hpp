// What a speech model's run adds to a sequence of the result's `output`.
#pragma once

#include "platform/cli/job/job.hpp"
#include "platform/cli/result.hpp"

namespace vp_npu {

void describe_transcript(const Job& job, const SequenceOutcome& stream, Result& output);

// Silent windows, and windows whose text was cut short.
Notices transcript_notices(const Workload& workload, const InferenceOutcome& outcome);

}  // namespace vp_npu
