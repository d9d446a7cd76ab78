/* The NPU's driver: freestanding C11, with no heap and no globals. These functions launch streams;
 * those of generate.h run requests on a model. */
#ifndef VP_NPU_DRIVER_H
#define VP_NPU_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The driver's only way to the device. `context` is passed to each hook. */
struct vp_npu_hooks {
  void* context;
  uint32_t (*read_register)(void* context, uint32_t offset);
  void (*write_register)(void* context, uint32_t offset, uint32_t value);
  bool (*write_memory)(void* context, uint64_t address, const uint8_t* bytes, size_t length);
  /* Returns once the interrupt line is high. Returning early is harmless. */
  void (*wait_for_interrupt)(void* context);
  /* The rest may be null. */
  void (*pause)(void* context);         /* between polls, while token interrupts are off */
  void (*before_launch)(void* context); /* the place to clean caches */
};

/* A stream's entry point, loaded. */
struct vp_npu_program {
  uint64_t address;
  uint32_t entry;
  uint64_t gpu_address;  /* of the stream that serves its calls; 0 for none */
  uint64_t host_address; /* likewise, for its calls to the host's CPU */
};

struct vp_npu_device {
  struct vp_npu_hooks hooks;
  uint32_t cores, sram_bytes, dma_engines;
  uint32_t fault_code, fault_offset; /* after VP_NPU_FAULTED */
  struct vp_npu_device* gpu;         /* for the caller to set: another open device, or null */
  struct vp_npu_device* host;        /* likewise: what runs streams on the host's CPU */
  /* The driver's own */
  bool polls;
  struct vp_npu_program launched;
  uint64_t parameters;
  uint32_t adapters_loaded;
};

/* All zero is greedy. */
struct vp_npu_sampling {
  float temperature;
  uint32_t top_k; /* 0 for all tokens */
  float top_p;    /* 1 for all */
  uint32_t seed;
};

/* One sequence of an inference, by the addresses of its regions. */
struct vp_npu_request {
  uint64_t weights, activations, kv_cache, prompt;
  uint32_t first_layer, layers;
  uint32_t position; /* tokens already in the cache */
  uint32_t prompt_tokens, steps;
  struct vp_npu_sampling sampling;
  uint32_t stop_count; /* at most VP_NPU_MAX_STOP_TOKENS */
  const uint32_t* stop_tokens;
  uint32_t sequence;     /* of a batch; the records of the others stay as they are */
  uint32_t end;          /* the position at which this one is done; 0 for none */
  bool is_idle;          /* it takes no part in the next decode */
  uint32_t sram_cache;   /* KV_CACHE_ADDR, for streams that keep the cache in SRAM */
  uint64_t adapter;      /* a LoRA adapter's image; 0 for the one that ends the weights */
  uint32_t routing_seed; /* for timing runs: unless 0, it chooses experts in the router's stead */
};

enum vp_npu_status {
  VP_NPU_OK,
  VP_NPU_NO_DEVICE,
  VP_NPU_BAD_STREAM, /* vp_npu_check_stream says why */
  VP_NPU_WRONG_HARDWARE,
  VP_NPU_NO_SUCH_ENTRY,
  VP_NPU_MEMORY_ERROR,
  VP_NPU_BUSY, /* the last launch still needs its vp_npu_wait */
  VP_NPU_FAULTED,
  VP_NPU_CANCELLED,
  VP_NPU_NO_MODEL,
  VP_NPU_NO_GPU,
  VP_NPU_GPU_FAULTED, /* the GPU's handle has the code */
  VP_NPU_CONTEXT_FULL,
  VP_NPU_BAD_REQUEST,
  VP_NPU_NO_HOST_EXECUTOR,
  VP_NPU_HOST_FAULTED, /* as for the GPU */
  VP_NPU_BAD_ADAPTER,
  VP_NPU_STALE_CACHE
};

const char* vp_npu_status_text(enum vp_npu_status status);

typedef void (*vp_npu_token_handler)(void* user, uint32_t token); /* NOLINT(modernize-use-using) */

/* Cancels any launch, unloads any model and clears all settings. Call it again after the reset
 * input was high. */
enum vp_npu_status vp_npu_open(struct vp_npu_device* device, const struct vp_npu_hooks* hooks);

/* Cancels a launch and clears a fault. The model, its cache and all settings stay. */
void vp_npu_reset(const struct vp_npu_device* device);

/* Checks a stream against its checksum and the device, and gives an entry point's index. */
enum vp_npu_status vp_npu_find_entry(const struct vp_npu_device* device, const uint8_t* stream,
                                     size_t length, const char* entry, uint32_t* index);

/* Does that, and copies the stream to `address`. The device then counts as having a model. */
enum vp_npu_status vp_npu_load(struct vp_npu_device* device, const uint8_t* stream, size_t length,
                               uint64_t address, const char* entry, struct vp_npu_program* program);

/* Frees the KV cache too. The model's memory is then the caller's again. */
enum vp_npu_status vp_npu_unload(struct vp_npu_device* device);

/* Writes the parameter block at `parameters`, and the prompt where the request says. */
enum vp_npu_status vp_npu_prepare(struct vp_npu_device* device, uint64_t parameters,
                                  const struct vp_npu_request* request, const uint32_t* prompt);

/* Rings the doorbell. */
enum vp_npu_status vp_npu_launch(struct vp_npu_device* device, const struct vp_npu_program* program,
                                 uint64_t parameters);

/* Takes tokens and serves calls until the launch ends. After a fault the device is reset and usable
 * again. */
enum vp_npu_status vp_npu_wait(struct vp_npu_device* device, vp_npu_token_handler on_token,
                               void* user);

/* For an interrupt handler: takes the oldest word of the token FIFO, unless that is empty. */
bool vp_npu_take_token(const struct vp_npu_device* device, uint32_t* token);

/* The VP_NPU_PARAM_BYTES of a request's parameter block. */
void vp_npu_encode_request(const struct vp_npu_request* request, uint8_t* block);

/* Without them, vp_npu_wait polls. They are on after vp_npu_open. */
void vp_npu_set_token_interrupts(struct vp_npu_device* device, bool enabled);

/* Each holds from the next launch on. */
void vp_npu_set_gpu_layers(const struct vp_npu_device* device, uint32_t layers);
void vp_npu_set_watchdog(const struct vp_npu_device* device, uint32_t microseconds);

/* The persistent KV cache. In SRAM the device chooses the address. A size of 0 stands for none. */
struct vp_npu_cache {
  uint64_t address, bytes;
  bool in_sram;
};

enum vp_npu_status vp_npu_set_cache(struct vp_npu_device* device, const struct vp_npu_cache* cache);
void vp_npu_get_cache(const struct vp_npu_device* device, struct vp_npu_cache* cache);

/* `offset` is that of its low word, such as VP_NPU_REG_MACS. */
uint64_t vp_npu_read_counter(const struct vp_npu_device* device, uint32_t offset);

#ifdef __cplusplus
}
#endif

#endif
