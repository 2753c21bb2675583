/* Loops of every counted kind, with a main that runs each on many inputs. See test_library.py. */
#include <stdint.h>
#include <stdio.h>

static volatile unsigned long checked, wrong;

void loop_left(uint8_t conditions_held, uint64_t predicted, uint64_t taken) {
  checked += conditions_held;
  wrong += conditions_held && predicted != taken;
}

static uint32_t memory[2048];
static volatile uint32_t sink;

#define KERNELS(X)                                                                                 \
  X(upwards, for (uint32_t i = a; i < b; ++i) sink = i)                                            \
  X(downwards, for (int32_t i = (int32_t)a; i >= (int32_t)b - 9; i -= 3) sink = i)                 \
  X(inclusive, for (uint32_t i = a; i <= b; i += 2) sink = i)                                      \
  X(wrapping, for (uint32_t i = a - 1000; i != b; ++i) sink = i)                                   \
  X(any_step, for (int32_t i = 0; i < (int32_t)a; i += (int32_t)b + 1) sink = i)                   \
  X(narrow, for (uint16_t i = 0; i < a; ++i) sink = i)                                             \
  X(pointer, for (uint32_t *p = memory + b; p != memory + a + b; ++p) sink = *p)                   \
  X(two_exits, for (uint32_t i = 0; i < a; ++i) { sink = i; if (i == b) break; sink = 0; })        \
  X(triangle, for (uint32_t i = 0; i < a % 20; ++i) for (uint32_t j = i; j < b; ++j) sink = j)     \
  X(shifting, for (uint32_t x = a << 9; x > b; x >>= 2) sink = x) \
  X(digits, for (uint32_t x = a * b; x != 0; x /= 10) sink = x) \
  X(doubling, for (int32_t x = 1; x < (int32_t)a; x *= 2) sink = x) \
  X(set_bits, for (uint32_t x = a * b; x != 0; x &= x - 1) sink = x) \
  X(strips, for (uint32_t n = a; n != 0; n -= n < 16 ? n : 16) sink = n) \
  X(converging, for (int32_t i = (int32_t)a, j = (int32_t)b; i < j; ++i, --j) sink = i)

#define DEFINE(name, ...)                                                                          \
  __attribute__((noinline)) void name(uint32_t a, uint32_t b) { __VA_ARGS__; }
KERNELS(DEFINE)

static void run(const char *name, void (*kernel)(uint32_t, uint32_t)) {
  checked = wrong = 0;
  for (volatile uint32_t a = 0; a < 1000; a += 1 + a / 8)
    for (volatile uint32_t b = 0; b < 1000; b += 1 + b / 8)
      kernel(a, b);
  printf("%s %lu %lu\n", name, checked, wrong);
}

int main(void) {
#define RUN(name, ...) run(#name, name);
  KERNELS(RUN)
}
