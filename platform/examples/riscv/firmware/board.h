/* What the platform and its firmware agree on. Include the driver's header first. */
#ifndef RISCV_BOARD_H
#define RISCV_BOARD_H

enum {
  BOARD_RESET = 0x1000,
  BOARD_BOOT_INFO = 0x40000, /* the stack lies below, and the prompt and the streams above */
  BOARD_RAM_BYTES = 0x1000000,
  BOARD_CONSOLE = 0x40000000,   /* takes a character */
  BOARD_POWER_OFF = 0x40000004, /* takes the exit status */
  BOARD_NPU = 0x40001000,
  BOARD_DRAM = 0x50000000, /* a window on the addresses that the NPU sees */
  BOARD_DRAM_BYTES = 0x70000000
};

/* It has no pointers, so its layout is the same on RV32 and on the simulating host. */
struct boot_info {
  struct vp_npu_model model;
  struct vp_npu_sampling sampling;
  uint32_t prompt, prompt_tokens, steps;
  uint32_t prefill, prefill_bytes, decode, decode_bytes;
};

#endif
