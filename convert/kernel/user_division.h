// An x86 processor stops the process when an integer is divided by zero, or the most negative one by -1.
// A GPU gives some number and goes on, and a parameter of 0 is an easy slip. So in a user's kernel each
// division instruction becomes an assembler macro that steps around those two cases. The prefix ds changes
// nothing but the spelling, so that the macro does not call itself.

#if defined(__x86_64__)
#define GSTGPU_DIVISION(name, size, is_signed, quotient, remainder) \
  __asm__(".macro " name size " divisor:vararg\n" \
          "  cmp" size " $0, \\divisor\n" \
          "  je 8701f\n" \
          "  .if " is_signed "\n" \
          "    cmp" size " $-1, \\divisor\n" \
          "    jne 8702f\n" \
          "    neg" size " " quotient "\n" \
          "    mov" size " $0, " remainder "\n" \
          "    jmp 8703f\n" \
          "  .endif\n" \
          "8702: ds " name size " \\divisor\n" \
          "  jmp 8703f\n" \
          "8701: mov" size " " quotient ", " remainder "\n" \
          "  mov" size " $-1, " quotient "\n" \
          "8703:\n" \
          ".endm\n");
#define GSTGPU_DIVISIONS(name, is_signed) \
  GSTGPU_DIVISION(name, "b", is_signed, "%al", "%ah") \
  GSTGPU_DIVISION(name, "w", is_signed, "%ax", "%dx") \
  GSTGPU_DIVISION(name, "l", is_signed, "%eax", "%edx") \
  GSTGPU_DIVISION(name, "q", is_signed, "%rax", "%rdx")
GSTGPU_DIVISIONS("div", "0")
GSTGPU_DIVISIONS("idiv", "1")
#endif
