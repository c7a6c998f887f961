#include "threads.h"

#include <ucontext.h>

#include <cstring>
#include <map>
#include <string>

namespace standin {

Dimensions thread_index, block_index, block_size, grid_size;

namespace {

constexpr size_t MAX_THREADS = 1024, STACK_BYTES = 32 << 10, MAX_SHARED = 227 << 10;

enum State { READY, AT_WARP, AT_BLOCK, DONE };

// swapcontext makes a system call, so it only starts a thread.
using Jump = void* [5];

struct Thread {
  Jump jump;
  State state;
  bool started;
  void (*operation)(void* const*);
  std::vector<Copy> copies;
} threads[MAX_THREADS];

void* parts[MAX_THREADS];
alignas(64) char stacks[MAX_THREADS][STACK_BYTES + 64];  // the 64 spreads their tops over the cache
alignas(1024) char shared[MAX_SHARED];

Jump scheduler;
const Kernel* kernel;
const uint64_t* arguments;
unsigned shared_size;
bool in_thread, abandoned;

__attribute__((noinline)) void leap(Jump to) { __builtin_longjmp(to, 1); }

__attribute__((noinline)) void pause(State state) {
  Thread& t = threads[thread_index.x];
  t.state = state;
  if (!__builtin_setjmp(t.jump)) leap(scheduler);
}

void live() {
  for (;;) {
    kernel->call(arguments);
    copies().clear();
    pause(DONE);
  }
}

__attribute__((noinline)) void start(unsigned number) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {stacks[number], 0, STACK_BYTES};
  makecontext(&context, live, 0);
  threads[number].started = true;
  setcontext(&context);
}

__attribute__((noinline)) void resume(unsigned number) {
  thread_index.x = number, in_thread = true;
  if (!__builtin_setjmp(scheduler)) threads[number].started ? leap(threads[number].jump) : start(number);
  in_thread = false;
  if (abandoned) throw Fault();
}

// Runs a warp until all its threads are at a barrier or done, and says if any is at a barrier.
bool run_warp(unsigned first, unsigned count) {
  for (;;) {
    unsigned meeting = 0, waiting = 0;
    for (unsigned n = first; n < first + count; n++) {
      if (threads[n].state != DONE) resume(n);
      meeting += threads[n].state == AT_WARP && threads[n].operation == threads[first].operation;
      waiting += threads[n].state == AT_BLOCK || threads[n].state == AT_WARP;
    }
    if (meeting == 32) {
      threads[first].operation(parts + first);
      continue;
    }
    for (unsigned n = first; n < first + count; n++) {
      if (threads[n].state == AT_WARP) fault(CUDA_ERROR_ILLEGAL_INSTRUCTION, "only part of a warp came to an instruction that needs it all");
    }
    return waiting > 0;
  }
}

// Every other block runs its warps from the last to the first, since either order hides half of all races.
void run_block() {
  const unsigned warps = (block_size.x + 31) / 32;
  memset(shared, 0xff, shared_size);
  for (unsigned n = 0; n < block_size.x; n++) threads[n].state = READY;
  for (bool waiting = true; waiting;) {
    waiting = false;
    for (unsigned i = 0; i < warps; i++) {
      unsigned first = 32 * (block_index.x % 2 ? warps - 1 - i : i);
      waiting |= run_warp(first, std::min(32u, block_size.x - first));
    }
  }
}

std::map<std::string, Kernel>& all_kernels() {
  static std::map<std::string, Kernel> all;
  return all;
}

}  // namespace

bool add_kernel(const Kernel& k) { return all_kernels().emplace(k.name, k).second; }
const Kernel* find_kernel(const char* name) { return all_kernels().count(name) ? &all_kernels().at(name) : nullptr; }

std::vector<Copy>& copies() { return threads[thread_index.x].copies; }

void* reach_shared(uint32_t address, size_t bytes) {
  if (address < SHARED_BASE || address - SHARED_BASE + bytes > shared_size) fault(CUDA_ERROR_ILLEGAL_ADDRESS, "an access outside shared memory");
  if (address % bytes) fault(CUDA_ERROR_MISALIGNED_ADDRESS, "a misaligned access to shared memory");
  return shared + address - SHARED_BASE;
}

void meet_block() { pause(AT_BLOCK); }

void meet_warp(void (*operation)(void* const*), void* part) {
  threads[thread_index.x].operation = operation, parts[thread_index.x] = part;
  pause(AT_WARP);
}

void abandon_grid() {
  for (Thread& t : threads) t.started = false, t.copies.clear();
  if (in_thread) abandoned = true, leap(scheduler);
}

// Blocks run from the last to the first, since a GPU promises no order.
void run_grid(const Kernel& k, unsigned x, unsigned y, unsigned count, unsigned shared_bytes, const uint64_t* given) {
  kernel = &k, arguments = given, shared_size = shared_bytes, abandoned = false;
  grid_size = {x, y, 1}, block_size = {count, 1, 1};
  for (block_index.y = y; block_index.y-- > 0;) {
    for (block_index.x = x; block_index.x-- > 0;) run_block();
  }
}

}  // namespace standin
