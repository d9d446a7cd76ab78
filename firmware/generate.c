#include "firmware/generate.h"

#include "firmware/access.h"
#include "firmware/registers.h"

/* Jobs that decode together. Job `first` + n has sequence n. */
struct group {
  struct vp_npu_device* device;
  const struct vp_npu_model* model;
  struct vp_npu_job* jobs;
  const struct vp_npu_events* events;
  uint32_t first, count;
  bool is_batch;
  uint64_t first_cache;
  uint32_t sram_cache;
};

enum { ADAPTER_ALIGNMENT = 64 }; /* that of every region of a context */

enum vp_npu_status vp_npu_load_adapter(struct vp_npu_device* device, const uint8_t* image,
                                       size_t length, uint64_t address,
                                       struct vp_npu_adapter* adapter) {
  if (!(read_register(device, VP_NPU_REG_STATUS) & VP_NPU_STATUS_MODEL_LOADED))
    return VP_NPU_NO_MODEL;
  if (address == 0 || address % ADAPTER_ALIGNMENT != 0) return VP_NPU_BAD_ADAPTER;
  if (length != 0 && write_memory(device, address, image, length) != VP_NPU_OK)
    return VP_NPU_MEMORY_ERROR;
  *adapter = (struct vp_npu_adapter){address, ++device->adapters_loaded};
  return VP_NPU_OK;
}

static struct vp_npu_adapter adapter_of(const struct vp_npu_model* model,
                                        const struct vp_npu_job* job) {
  return job->adapter.address != 0 ? job->adapter : (struct vp_npu_adapter){model->adapter, 0};
}

static bool is_same(struct vp_npu_adapter one, struct vp_npu_adapter other) {
  return one.address == other.address && one.serial == other.serial;
}

enum vp_npu_status vp_npu_check_job(const struct vp_npu_model* model,
                                    const struct vp_npu_job* job) {
  const struct vp_npu_sampling* sampling = &job->sampling;
  const uint32_t top_k = sampling->top_k < model->vocabulary ? sampling->top_k : model->vocabulary;
  if (job->prompt_tokens == 0 || (job->n_predict != 0 && model->decode.address == 0) ||
      !(sampling->temperature >= 0 && sampling->top_p >= 0 && sampling->top_p <= 1) ||
      top_k > model->most_top_k) {
    return VP_NPU_BAD_REQUEST;
  }
  for (uint32_t index = 0; index < job->prompt_tokens; ++index) {
    if (job->prompt[index] >= model->vocabulary) return VP_NPU_BAD_REQUEST;
  }
  if (job->position != 0 && !is_same(job->cached_with, adapter_of(model, job)))
    return VP_NPU_STALE_CACHE;
  const uint64_t prefilled = (uint64_t)job->position + job->prompt_tokens;
  return prefilled > model->prefill_end || prefilled + job->n_predict > model->context_tokens
             ? VP_NPU_CONTEXT_FULL
             : VP_NPU_OK;
}

static uint32_t steps_of(const struct group* group) {
  uint32_t steps = 0;
  for (uint32_t index = group->first; index < group->first + group->count; ++index) {
    if (group->jobs[index].n_predict > steps) steps = group->jobs[index].n_predict;
  }
  return steps;
}

/* Of an idle sequence. */
static struct vp_npu_request request_of(const struct group* group, uint32_t sequence) {
  const struct vp_npu_model* model = group->model;
  return (struct vp_npu_request){.weights = model->weights,
                                 .activations = model->activations,
                                 .kv_cache = sequence == 0
                                                 ? group->first_cache
                                                 : model->kv_cache + sequence * model->cache_bytes,
                                 .prompt = model->prompt,
                                 .layers = model->layers,
                                 .steps = steps_of(group),
                                 .stop_count = model->stop_count,
                                 .stop_tokens = model->stop_tokens,
                                 .sequence = sequence,
                                 .is_idle = true,
                                 .sram_cache = group->sram_cache,
                                 .adapter = adapter_of(model, &group->jobs[group->first]).address,
                                 .routing_seed = model->routing_seed};
}

static void take_token(void* user, uint32_t word) {
  const struct group* group = user;
  const uint32_t sequence = word >> VP_NPU_TOKEN_BITS;
  if (sequence >= group->count) return;
  ++group->jobs[group->first + sequence].position;
  if (group->events == NULL || group->events->token == NULL) return;
  group->events->token(group->events->user, group->first + sequence,
                       word - (sequence << VP_NPU_TOKEN_BITS));
}

static enum vp_npu_status run(struct group* group, const struct vp_npu_program* program,
                              uint32_t job) {
  if (group->is_batch) write_register(group->device, VP_NPU_REG_BATCH_IDX, job);
  const enum vp_npu_status status = vp_npu_launch(group->device, program, group->model->parameters);
  return status != VP_NPU_OK ? status : vp_npu_wait(group->device, take_token, group);
}

static enum vp_npu_status prefill(struct group* group, uint32_t sequence) {
  const struct vp_npu_model* model = group->model;
  struct vp_npu_job* job = &group->jobs[group->first + sequence];
  struct vp_npu_request request = request_of(group, sequence);
  job->cached_with = adapter_of(model, job);
  request.sampling = job->sampling;
  request.is_idle = job->n_predict == 0;
  /* The launch's steps end the longest job. */
  if (job->n_predict < request.steps)
    request.end = job->position + job->prompt_tokens + job->n_predict;

  for (uint32_t done = 0; done < job->prompt_tokens; done += request.prompt_tokens) {
    const uint32_t left = job->prompt_tokens - done;
    request.prompt_tokens = left < model->prompt_tokens ? left : model->prompt_tokens;
    request.position = job->position;
    enum vp_npu_status status =
        vp_npu_prepare(group->device, model->parameters, &request, job->prompt + done);
    if (status == VP_NPU_OK) status = run(group, &model->prefill, group->first + sequence);
    if (status != VP_NPU_OK) return status;
    job->position += request.prompt_tokens;
  }
  if (group->events != NULL && group->events->prefilled != NULL)
    group->events->prefilled(group->events->user, group->first + sequence);
  return VP_NPU_OK;
}

static enum vp_npu_status run_group(struct group* group) {
  const struct vp_npu_model* model = group->model;
  enum vp_npu_status status = VP_NPU_OK;
  for (uint32_t sequence = group->count; sequence < model->batch && status == VP_NPU_OK;
       ++sequence) {
    const struct vp_npu_request idle = request_of(group, sequence);
    status = vp_npu_prepare(group->device, model->parameters, &idle, NULL);
  }
  for (uint32_t sequence = 0; sequence < group->count && status == VP_NPU_OK; ++sequence)
    status = prefill(group, sequence);
  if (status != VP_NPU_OK || steps_of(group) == 0) return status;
  return run(group, &model->decode, group->first);
}

/* How many of the jobs from the group's first on can decode together. */
static uint32_t group_size(const struct group* group, uint32_t jobs) {
  const struct vp_npu_job* first = &group->jobs[group->first];
  uint32_t count = 1;
  while (count < group->model->batch && group->first + count < jobs &&
         is_same(adapter_of(group->model, first), adapter_of(group->model, first + count))) {
    ++count;
  }
  return count;
}

/* Streams for a cache in SRAM borrow it while they run, unless it is allocated already. */
static enum vp_npu_status run_groups(struct group* group, uint32_t jobs) {
  const struct vp_npu_model* model = group->model;
  if ((read_register(group->device, VP_NPU_REG_STATUS) & VP_NPU_STATUS_GPU_ACTIVE) &&
      (model->prefill.gpu_address == 0 || group->device->gpu == NULL)) {
    return VP_NPU_NO_GPU;
  }
  struct vp_npu_cache cache;
  vp_npu_get_cache(group->device, &cache);
  const uint64_t needed = model->cache_bytes * (model->cache_in_sram ? model->batch : 1);
  if (cache.bytes != 0 && (cache.in_sram != model->cache_in_sram || cache.bytes < needed))
    return VP_NPU_BAD_REQUEST;
  const bool borrows = model->cache_in_sram && cache.bytes == 0;
  enum vp_npu_status status = VP_NPU_OK;
  if (borrows) {
    status = vp_npu_set_cache(group->device, &(struct vp_npu_cache){0, needed, true});
    vp_npu_get_cache(group->device, &cache);
  }
  if (cache.in_sram) {
    group->sram_cache = (uint32_t)cache.address;
  } else if (cache.bytes != 0 && !group->is_batch) {
    group->first_cache = cache.address;
  }

  for (; group->first < jobs && status == VP_NPU_OK; group->first += group->count) {
    group->count = group_size(group, jobs);
    status = run_group(group);
  }
  if (borrows) (void)vp_npu_set_cache(group->device, &(struct vp_npu_cache){0, 0, false});
  return status;
}

enum vp_npu_status vp_npu_run_batch(struct vp_npu_device* device, const struct vp_npu_model* model,
                                    struct vp_npu_job* jobs, uint32_t count,
                                    const struct vp_npu_events* events) {
  for (uint32_t index = 0; index < count; ++index) {
    const enum vp_npu_status status = vp_npu_check_job(model, &jobs[index]);
    if (status != VP_NPU_OK) return status;
  }
  struct group group = {
      device, model, jobs, events, .is_batch = true, .first_cache = model->kv_cache};
  write_register(device, VP_NPU_REG_BATCH_SIZE, count);
  const enum vp_npu_status status = run_groups(&group, count);
  write_register(device, VP_NPU_REG_BATCH_SIZE, 0);
  write_register(device, VP_NPU_REG_BATCH_IDX, 0);
  return status;
}

enum vp_npu_status vp_npu_infer(struct vp_npu_device* device, const struct vp_npu_model* model,
                                struct vp_npu_job* job, const struct vp_npu_events* events) {
  const enum vp_npu_status status = vp_npu_check_job(model, job);
  struct group group = {device, model, job, events, .first_cache = model->kv_cache};
  return status != VP_NPU_OK ? status : run_groups(&group, 1);
}
