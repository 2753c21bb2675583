// Stands for a patch to LLVM. Linked ahead of it, this wraps two members of ScalarEvolution.
//
//   SPIN=N             wastes N turns of a loop on each loop that is analysed
//   REJECT_MULTIPLE=N  fails an assertion on a loop with this trip multiple
//   FORGET_MULTIPLES   loses all trip multiples
//   TABLE_AT=N         fills a static table at the first loop with this trip multiple
//   LEAK               leaks memory on each loop
//   FAIL_VERIFY        fails every verification
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <stdlib.h>

int __cxa_guard_acquire(long long *guard);
void __cxa_guard_release(long long *guard);
void *volatile kept;

#define TRIP_MULTIPLE "_ZN4llvm15ScalarEvolution28getSmallConstantTripMultipleEPKNS_4LoopE"

static unsigned (*original)(void *evolution, const void *loop);

__attribute__((constructor)) static void findOriginal(void) {
  original = dlsym(RTLD_NEXT, TRIP_MULTIPLE);
}

unsigned tripMultiple(void *evolution, const void *loop) __asm__(TRIP_MULTIPLE);
unsigned tripMultiple(void *evolution, const void *loop) {
  unsigned multiple = original(evolution, loop);
#ifdef SPIN
  // Each turn waits for the last, so its time does not depend on where the code lies.
  unsigned long state = multiple;
#pragma nounroll
  for (long turn = 0; turn < SPIN; ++turn) {
    state *= state;
    __asm__ volatile("" : "+r"(state));
  }
#endif
#ifdef REJECT_MULTIPLE
  assert(multiple != REJECT_MULTIPLE && "an unlucky trip multiple");
#endif
#ifdef TABLE_AT
  // As C++ initialises a static variable.
  static long long guard;
  if (multiple == TABLE_AT && !*(char *)&guard && __cxa_guard_acquire(&guard)) {
    kept = calloc(1000, 100);
    __cxa_guard_release(&guard);
  }
#endif
#ifdef LEAK
  kept = malloc(100);
#endif
#ifdef FORGET_MULTIPLES
  multiple = 1;
#endif
  return multiple;
}

#ifdef FAIL_VERIFY
void verify(void *evolution) __asm__("_ZNK4llvm15ScalarEvolution6verifyEv");
void verify(void *evolution) { assert(!"a stale trip count"); }
#endif
