/* The NPU's driver: freestanding C11, with no heap and no globals. */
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
  /* Returns once the interrupt line is high. Returning early is harmless, so polling works. */
  void (*wait_for_interrupt)(void* context);
};

struct vp_npu_device {
  struct vp_npu_hooks hooks;
  uint32_t cores, sram_bytes, dma_engines;
  uint32_t fault_code, fault_offset; /* after VP_NPU_FAULTED */
};

/* A stream's entry point, loaded. */
struct vp_npu_program {
  uint64_t address;
  uint32_t entry;
};

/* An inference, by the addresses of its regions. */
struct vp_npu_request {
  uint64_t weights, activations, kv_cache, prompt;
  uint32_t first_layer, layers;
  uint32_t position; /* tokens already in the cache */
  uint32_t prompt_tokens, steps;
  float inverse_temperature, top_p; /* these and the seed, for streams that sample */
  uint32_t seed;
  uint32_t stop_count; /* at most VP_NPU_MAX_STOP_TOKENS */
  const uint32_t* stop_tokens;
  uint32_t sequence; /* of a batch; the records of the others stay as they are */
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
  VP_NPU_CANCELLED /* a reset ended the launch */
};

typedef void (*vp_npu_token_handler)(void* user, uint32_t token); /* NOLINT(modernize-use-using) */

/* Resets the device, which cancels any launch. Call it again after the reset input was high. */
enum vp_npu_status vp_npu_open(struct vp_npu_device* device, const struct vp_npu_hooks* hooks);

/* Checks a stream against its checksum and the device, and copies it to `address`. */
enum vp_npu_status vp_npu_load(struct vp_npu_device* device, const uint8_t* stream, size_t length,
                               uint64_t address, const char* entry, struct vp_npu_program* program);

/* Writes the parameter block at `parameters`, and the prompt where the request says. */
enum vp_npu_status vp_npu_prepare(struct vp_npu_device* device, uint64_t parameters,
                                  const struct vp_npu_request* request, const uint32_t* prompt);

/* Rings the doorbell. */
enum vp_npu_status vp_npu_launch(struct vp_npu_device* device, const struct vp_npu_program* program,
                                 uint64_t parameters);

/* Serves interrupts until the launch ends. After a fault the device is reset and usable again. */
enum vp_npu_status vp_npu_wait(struct vp_npu_device* device, vp_npu_token_handler on_token,
                               void* user);

/* The VP_NPU_PARAM_BYTES of a request's parameter block. */
void vp_npu_encode_request(const struct vp_npu_request* request, uint8_t* block);

#ifdef __cplusplus
}
#endif

#endif
