/* One image at the reset address. The RAM starts as zeros. */
ENTRY(start)
SECTIONS {
  . = 0x1000;
  .text : { *(.text.start) *(.text*) }
  .data : { *(.rodata*) *(.srodata*) *(.data*) *(.sdata*) }
  .bss : { *(.sbss*) *(.bss*) }
  stack_top = 0x40000;
}
