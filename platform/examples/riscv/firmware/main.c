/* Runs one inference. The core sleeps while the NPU works, and its handler prints each token. */
#include "firmware/generate.h"
/* after the driver */
#include "board.h"

enum { MSTATUS_MIE = 1 << 3, MIE_EXTERNAL = 1 << 11 };

static struct vp_npu_device npu;
static volatile bool has_stopped;

static volatile uint32_t* word_at(uint32_t address) {
  return (volatile uint32_t*)address;
}

static void print(const char* text) {
  while (*text != 0) *word_at(BOARD_CONSOLE) = (uint32_t)*text++;
}

static void print_number(uint32_t number) {
  if (number >= 10) print_number(number / 10);
  *word_at(BOARD_CONSOLE) = '0' + number % 10;
}

static void check(enum vp_npu_status status) {
  if (status == VP_NPU_OK) return;
  print(vp_npu_status_text(status));
  print("\n");
  *word_at(BOARD_POWER_OFF) = 1;
}

static uint32_t read_register(void* context, uint32_t offset) {
  (void)context;
  return *word_at(BOARD_NPU + offset);
}

static void write_register(void* context, uint32_t offset, uint32_t value) {
  (void)context;
  *word_at(BOARD_NPU + offset) = value;
}

static bool write_memory(void* context, uint64_t address, const uint8_t* bytes, size_t length) {
  (void)context;
  if (address + length > BOARD_DRAM_BYTES) return false;
  volatile uint8_t* to = (volatile uint8_t*)(BOARD_DRAM + (uint32_t)address);
  while (length-- != 0) *to++ = *bytes++;
  return true;
}

/* WFI wakes even while MIE is 0, so no interrupt is lost between a test and the sleep. */
static void wait_for_interrupt(void* context) {
  (void)context;
  __asm__ volatile("wfi\ncsrs mstatus, %0\ncsrc mstatus, %0" : : "r"(MSTATUS_MIE) : "memory");
}

/* DONE and FAULT stay pending for vp_npu_wait, so the handler masks the line. */
__attribute__((interrupt("machine"), aligned(4))) static void handle_interrupt(void) {
  const bool stopped = !(read_register(NULL, VP_NPU_REG_STATUS) & VP_NPU_STATUS_BUSY);
  for (uint32_t token; vp_npu_take_token(&npu, &token);) {
    print("token ");
    print_number(token);
    print("\n");
  }
  if (!stopped) return;
  __asm__ volatile("csrc mie, %0" : : "r"(MIE_EXTERNAL));
  has_stopped = true;
}

static void run_phase(const struct vp_npu_model* model, const char* entry, uint32_t stream,
                      uint32_t bytes, uint64_t address) {
  struct vp_npu_program program;
  check(vp_npu_load(&npu, (const uint8_t*)stream, bytes, address, entry, &program));
  has_stopped = false;
  __asm__ volatile("csrs mie, %0" : : "r"(MIE_EXTERNAL));
  check(vp_npu_launch(&npu, &program, model->parameters));
  while (!has_stopped) wait_for_interrupt(NULL);
  check(vp_npu_wait(&npu, NULL, NULL));
}

void run(void) {
  const struct boot_info* boot = (const struct boot_info*)BOARD_BOOT_INFO;
  const struct vp_npu_model* model = &boot->model;
  const struct vp_npu_hooks hooks = {.read_register = read_register,
                                     .write_register = write_register,
                                     .write_memory = write_memory,
                                     .wait_for_interrupt = wait_for_interrupt};
  const struct vp_npu_request request = {.weights = model->weights,
                                         .activations = model->activations,
                                         .kv_cache = model->kv_cache,
                                         .prompt = model->prompt,
                                         .layers = model->layers,
                                         .prompt_tokens = boot->prompt_tokens,
                                         .steps = boot->steps,
                                         .sampling = boot->sampling,
                                         .stop_count = model->stop_count,
                                         .stop_tokens = model->stop_tokens};
  __asm__ volatile("csrw mtvec, %0" : : "r"(handle_interrupt));
  check(vp_npu_open(&npu, &hooks));
  check(vp_npu_prepare(&npu, model->parameters, &request, (const uint32_t*)boot->prompt));
  run_phase(model, "prefill", boot->prefill, boot->prefill_bytes, model->prefill.address);
  run_phase(model, "decode", boot->decode, boot->decode_bytes, model->decode.address);
  *word_at(BOARD_POWER_OFF) = 0;
}
