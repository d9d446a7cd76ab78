// Processor sharing: a resource whose active jobs all advance at the same rate.
#pragma once

#include <cstddef>
#include <vector>

namespace vp_npu {

class SharedServer {
 public:
  // A job that would take `service_ns` alone. It may start later than now; `now_ns` never goes
  // back. The job runs to its end even if the claim is destroyed before that.
  class Claim {
   public:
    Claim(SharedServer& server, double now_ns, double start_ns, double service_ns)
        : server_(server), slot_(server.admit(now_ns, start_ns, service_ns)) {}
    ~Claim() { server_.jobs_[slot_].claimed = false; }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

    // Exact unless a later claim delays it.
    double end_ns() const { return server_.jobs_[slot_].end_ns; }

    // Drops the work that is left.
    void withdraw();

   private:
    SharedServer& server_;
    std::size_t slot_;
  };

 private:
  struct Job {
    double start_ns = 0;
    double left_ns = 0;           // of service, at `now_ns_`
    double forecast_left_ns = 0;  // the copy that a forecast uses up
    double end_ns = 0;
    bool claimed = false;
  };

  std::size_t admit(double now_ns, double start_ns, double service_ns);
  Job& add_job();
  void forecast();
  void serve(double Job::*left_ns, double until_ns);

  std::vector<Job> jobs_;  // slots are reused, so there are as many as were ever active at once
  double now_ns_ = 0;
  double last_end_ns_ = 0;  // of all jobs
};

}  // namespace vp_npu
