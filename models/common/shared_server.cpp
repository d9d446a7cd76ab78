#include "models/common/shared_server.hpp"

#include <algorithm>
#include <limits>

namespace vp_npu {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

}  // namespace

void SharedServer::Claim::withdraw() {
  server_.jobs_[slot_].left_ns = 0;
  server_.forecast();
}

std::size_t SharedServer::admit(double now_ns, double start_ns, double service_ns) {
  // Jobs that ended before anything could delay them need no replay.
  const bool idle = last_end_ns_ <= now_ns;
  if (!idle) serve(&Job::left_ns, now_ns);
  now_ns_ = now_ns;

  Job* free = nullptr;
  for (Job& job : jobs_) {
    if (idle) job.left_ns = 0;
    if (free == nullptr && !job.claimed && job.left_ns <= 0) free = &job;
  }
  if (free == nullptr) free = &add_job();
  *free = {start_ns, service_ns, 0, start_ns + service_ns, true};
  last_end_ns_ = free->end_ns;
  if (!idle) forecast();
  return free - jobs_.data();
}

[[gnu::noinline]] SharedServer::Job& SharedServer::add_job() {
  return jobs_.emplace_back();
}

void SharedServer::forecast() {
  for (Job& job : jobs_) job.forecast_left_ns = job.left_ns;
  serve(&Job::forecast_left_ns, kNever);
  for (const Job& job : jobs_) last_end_ns_ = std::max(last_end_ns_, job.end_ns);
}

// Steps from one start or end of a job to the next, and notes the ends.
void SharedServer::serve(double Job::*left_ns, double until_ns) {
  for (double time_ns = now_ns_; time_ns < until_ns;) {
    double active = 0;
    double least_left_ns = kNever;
    double next_ns = until_ns;
    for (const Job& job : jobs_) {
      if (job.*left_ns <= 0) continue;
      if (job.start_ns > time_ns) {
        next_ns = std::min(next_ns, job.start_ns);
      } else {
        ++active;
        least_left_ns = std::min(least_left_ns, job.*left_ns);
      }
    }
    if (active > 0) {
      const double first_end_ns = time_ns + least_left_ns * active;
      const double served_ns =
          first_end_ns <= next_ns ? least_left_ns : (next_ns - time_ns) / active;
      next_ns = std::min(next_ns, first_end_ns);
      for (Job& job : jobs_) {
        if (job.*left_ns <= 0 || job.start_ns > time_ns) continue;
        job.*left_ns -= served_ns;
        if (job.*left_ns <= 0) job.end_ns = next_ns;
      }
    }
    time_ns = next_ns;
  }
}

}  // namespace vp_npu
