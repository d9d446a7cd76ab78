/* Runs requests on a text model: any number of them, each with its own length and sampling. */
#ifndef VP_NPU_GENERATE_H
#define VP_NPU_GENERATE_H

#include "firmware/driver.h"
#include "firmware/parameter_block.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A compiled context in memory. */
struct vp_npu_model {
  struct vp_npu_program prefill, decode; /* without a decode stream, its address is 0 */
  uint64_t parameters, prompt, weights, activations, kv_cache;
  uint64_t cache_bytes; /* of one sequence */
  bool cache_in_sram;   /* the streams need that of all sequences there */
  uint32_t layers, vocabulary;
  uint32_t batch;          /* sequences that decode together */
  uint32_t context_tokens; /* that a sequence's cache holds */
  uint32_t prefill_end;    /* no prompt reaches beyond this position */
  uint32_t prompt_tokens;  /* that one launch takes; a longer prompt takes several */
  uint32_t most_top_k;
  uint32_t stop_count;
  uint32_t stop_tokens[VP_NPU_MAX_STOP_TOKENS];
  uint64_t adapter; /* as in vp_npu_request, for jobs that have none of their own */
  uint32_t routing_seed;
};

/* A LoRA adapter's image in memory. All zero stands for the model's. */
struct vp_npu_adapter {
  uint64_t address;
  uint32_t serial; /* tells it from others that had this address */
};

struct vp_npu_job {
  const uint32_t* prompt;
  uint32_t prompt_tokens;
  uint32_t n_predict; /* new tokens, unless a stop token comes first */
  struct vp_npu_sampling sampling;
  uint32_t position; /* tokens that its cache holds already; it advances with each that is added */
  struct vp_npu_adapter adapter;
  struct vp_npu_adapter cached_with; /* the driver notes here which adapter filled the cache */
};

/* Either may be null. `job` is an index. */
struct vp_npu_events {
  void* user;
  void (*prefilled)(void* user, uint32_t job); /* its first token is chosen */
  void (*token)(void* user, uint32_t job, uint32_t token);
};

/* Copies an image to `address`, or with a `length` of 0 takes the one that is there. The model's
 * weights stay as they are. The memory is the caller's again once no job uses the adapter. */
enum vp_npu_status vp_npu_load_adapter(struct vp_npu_device* device, const uint8_t* image,
                                       size_t length, uint64_t address,
                                       struct vp_npu_adapter* adapter);

enum vp_npu_status vp_npu_check_job(const struct vp_npu_model* model, const struct vp_npu_job* job);

/* Runs the jobs, `model->batch` at a time, on the model's own caches. A launch has one adapter, so
 * a change of adapter starts a new group. It starts none unless all are sound. BATCH_SIZE and
 * BATCH_IDX follow the work, and are 0 afterwards. */
enum vp_npu_status vp_npu_run_batch(struct vp_npu_device* device, const struct vp_npu_model* model,
                                    struct vp_npu_job* jobs, uint32_t count,
                                    const struct vp_npu_events* events);

/* Runs one job on the persistent cache, or without one on the model's first. For a next turn, keep
 * the job's position and give it only the new tokens; with another adapter, that is refused. */
enum vp_npu_status vp_npu_infer(struct vp_npu_device* device, const struct vp_npu_model* model,
                                struct vp_npu_job* job, const struct vp_npu_events* events);

#ifdef __cplusplus
}
#endif

#endif
