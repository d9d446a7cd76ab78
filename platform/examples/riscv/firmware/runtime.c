/* The reset code, and the two functions that a compiler expects of any freestanding program. */
#include <stddef.h>

/* Sets the stack, and mstatus.FS so that the FPU works. */
__asm__(
    ".section .text.start\n"
    ".globl start\n"
    "start:\n"
    "  la sp, stack_top\n"
    "  li t0, 0x2000\n"
    "  csrs mstatus, t0\n"
    "  j run\n"
    ".text\n");

void* memset(void* to, int value, size_t length) {
  for (volatile char* byte = to; length != 0; --length) *byte++ = (char)value;
  return to;
}

void* memcpy(void* to, const void* from, size_t length) {
  const char* source = from;
  for (volatile char* byte = to; length != 0; --length) *byte++ = *source++;
  return to;
}
