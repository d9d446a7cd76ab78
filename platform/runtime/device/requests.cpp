#include "platform/runtime/device/requests.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <exception>
#include <fmt/core.h>

namespace vp_npu {
namespace {

TokenIds new_tokens(const InferenceRequest& request, const std::string& name,
                    const OpenedModel& model, const Conversation& before) {
  if (request.prompt.empty() == request.prompt_ids.empty())
    throw InputError({name}, "it needs one prompt", "give either prompt or prompt_ids");
  if (request.prompt.empty()) return request.prompt_ids;
  if (!model.tokenizer) {
    throw InputError({name}, "there is no tokenizer to read the text",
                     "give the model a tokenizer_path, or use prompt_ids");
  }
  const std::string& family = model.workload().model.family;
  const bool is_first = before.tokens.empty();
  TokenIds tokens =
      !model.config.chat ? model.tokenizer->encode(request.prompt, is_first)
      : is_first         ? model.tokenizer->encode_chat(request.prompt, family)
                 : model.tokenizer->encode_next_turn(request.prompt, family, before.met_stop_token);
  if (tokens.empty()) throw InputError({name}, "the text has no tokens", "give a longer one");
  return tokens;
}

// The driver refuses the same, without saying which.
void check_job(const vp_npu_job& job, const std::string& name, const vp_npu_model& model) {
  const auto refuse = [&](const char* key, auto value, const std::string& problem,
                          const std::string& remedy) {
    throw InputError({name, key, fmt::format("{}", value)}, problem, remedy);
  };
  for (std::uint32_t index = 0; index < job.prompt_tokens; ++index) {
    if (job.prompt[index] < model.vocabulary) continue;
    refuse("token", job.prompt[index], "the vocabulary has no such token",
           fmt::format("use ids below {}", model.vocabulary));
  }
  const vp_npu_sampling& sampling = job.sampling;
  if (!std::isfinite(sampling.temperature) || sampling.temperature < 0)
    refuse("temperature", sampling.temperature, "this is no temperature", "use 0 or more");
  if (std::isnan(sampling.top_p) || sampling.top_p < 0 || sampling.top_p > 1)
    refuse("top_p", sampling.top_p, "this is no share", "use 0 to 1");
  if (std::min(sampling.top_k, model.vocabulary) > model.most_top_k) {
    refuse("top_k", sampling.top_k, fmt::format("the streams have room for {}", model.most_top_k),
           "lower it, or load the model with that decode.sampling.top_k");
  }
  if (job.n_predict != 0 && model.decode.address == 0) {
    refuse("n_predict", job.n_predict, "the model has no decode stream",
           "load it with a decode.max_new_tokens above 0");
  }
  const std::int64_t prompt = std::int64_t{job.position} + job.prompt_tokens;
  if (const std::uint32_t most = std::min(model.prefill_end, model.context_tokens); prompt > most) {
    throw InputError(
        {name},
        fmt::format("the prompt would end at token {}, and the context allows {}", prompt, most),
        "shorten it, start a new conversation, or raise n_ctx");
  }
  if (prompt + job.n_predict > model.context_tokens) {
    refuse(
        "n_predict", job.n_predict,
        fmt::format("{} tokens come first, and the context has {}", prompt, model.context_tokens),
        fmt::format("lower it to {}, or raise n_ctx", model.context_tokens - prompt));
  }
}

// The jobs of one call, and what has come of them.
class Jobs {
 public:
  explicit Jobs(const ResidentModel& model) : model_(model) {}

  void add(const InferenceRequest& request, const std::string& name, const Conversation& before) {
    Entry& entry = entries_.emplace_back(Entry{request, before.tokens});
    const TokenIds added = new_tokens(request, name, model_.opened(), before);
    entry.tokens.insert(entry.tokens.end(), added.begin(), added.end());
    const SamplingOptions& sampling = request.sampling;
    const vp_npu_adapter adapter =
        model_.adapters.find(request.adapter.value_or(model_.adapters.selected()), name);
    // Another adapter's keys and values are not this one's.
    const std::uint32_t cached = adapter.serial == before.cached_with.serial ? before.cached : 0;
    const auto length = static_cast<std::uint32_t>(entry.tokens.size() - cached);
    jobs_.push_back({&entry.tokens[cached],
                     length,
                     request.n_predict,
                     {sampling.temperature, sampling.top_k, sampling.top_p, sampling.seed},
                     cached,
                     adapter,
                     before.cached_with});
    check_job(jobs_.back(), name, model_.for_driver());
    entry.result.cached_tokens = cached;
    entry.result.prefilled_tokens = length;
  }

  std::vector<InferenceResult> run(Board& board, bool is_batch) {
    const OpenedModel& opened = model_.opened();
    for (Entry& entry : entries_) {
      if (opened.tokenizer && opened.ready.write_weights)
        entry.text.emplace(*opened.tokenizer, opened.config.chat ? TokenIds() : entry.tokens);
    }
    launch(board.drivers(), is_batch);
    std::vector<InferenceResult> results;
    for (Entry& entry : entries_) {
      InferenceResult& result = results.emplace_back(std::move(entry.result));
      if (entry.text) result.text += entry.text->finish();
      result.total_ms = elapsed_ms();
    }
    return results;
  }

  const TokenIds& first_prompt() const { return entries_.front().tokens; }
  vp_npu_adapter first_adapter() const { return jobs_.front().cached_with; }

 private:
  struct Entry {
    const InferenceRequest& request;
    TokenIds tokens;  // the earlier turns, and the prompt
    InferenceResult result;
    std::optional<TextStream> text;
  };

  void launch(Drivers& drivers, bool is_batch) {
    npu_ = &drivers.npu();
    start_ms_ = Board::now_ms();
    const vp_npu_events events{
        this, [](void* self, std::uint32_t job) { static_cast<Jobs*>(self)->end_prefill(job); },
        [](void* self, std::uint32_t job, std::uint32_t token) {
          static_cast<Jobs*>(self)->take(job, token);
        }};
    const vp_npu_model& model = model_.for_driver();
    const vp_npu_status status =
        is_batch ? vp_npu_run_batch(npu_, &model, jobs_.data(), jobs_.size(), &events)
                 : vp_npu_infer(npu_, &model, jobs_.data(), &events);
    if (thrown_) std::rethrow_exception(thrown_);
    const bool decodes = npu_->launched.address == model.decode.address;
    if (status != VP_NPU_OK)
      throw DeviceError(drivers.explain(status, decodes ? "decode" : "prefill"));
  }

  double elapsed_ms() const { return Board::now_ms() - start_ms_; }

  void end_prefill(std::uint32_t job) { entries_[job].result.ttft_ms = elapsed_ms(); }

  // An exception must not pass through the C driver, so it cancels the launch and waits.
  void take(std::uint32_t job, std::uint32_t token) {
    Entry& entry = entries_[job];
    const TokenIds& stops = model_.opened().stop_tokens;
    entry.result.token_ids.push_back(token);
    entry.result.token_times_ms.push_back(elapsed_ms());
    entry.result.met_stop_token = std::count(stops.begin(), stops.end(), token) != 0;
    try {
      const std::string text = entry.text ? entry.text->push(token) : "";
      entry.result.text += text;
      if (entry.request.on_token) entry.request.on_token(token, text);
    } catch (...) {
      thrown_ = std::current_exception();
    }
    if (thrown_) vp_npu_reset(npu_);
  }

  const ResidentModel& model_;
  std::deque<Entry> entries_;
  std::vector<vp_npu_job> jobs_;
  vp_npu_device* npu_ = nullptr;
  double start_ms_ = 0;
  std::exception_ptr thrown_;
};

}  // namespace

void check_request(const InferenceRequest& request, const std::string& name,
                   const ResidentModel& model) {
  Jobs(model).add(request, name, {});
}

InferenceResult run_request(const InferenceRequest& request, ResidentModel& model, Board& board) {
  Jobs jobs(model);
  jobs.add(request, "the request", model.conversation.value_or(Conversation()));
  if (model.conversation) model.conversation->cached = 0;  // a fault may leave it half changed
  InferenceResult result = jobs.run(board, /*is_batch=*/false).front();
  if (model.conversation) {
    TokenIds tokens = jobs.first_prompt();
    tokens.insert(tokens.end(), result.token_ids.begin(), result.token_ids.end());
    model.conversation = {tokens, static_cast<std::uint32_t>(tokens.size()), result.met_stop_token,
                          jobs.first_adapter()};
  }
  return result;
}

std::vector<InferenceResult> run_queue(const std::vector<InferenceRequest>& requests,
                                       ResidentModel& model, Board& board) {
  Jobs jobs(model);
  for (std::size_t index = 0; index < requests.size(); ++index)
    jobs.add(requests[index], queued_name(index), {});
  if (!requests.empty()) model.disturb_sram();
  return jobs.run(board, /*is_batch=*/true);
}

std::string queued_name(std::size_t index) {
  return fmt::format("batch request {}", index);
}

}  // namespace vp_npu
