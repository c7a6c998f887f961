// What the stand-in's files share.
#pragma once
#include <cuda.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <mutex>

namespace standin {

// One call runs at a time.
extern std::recursive_mutex calls;

// A number from the environment, which tests use to describe the machine.
double setting(const char* name, double usual);

// A dry run starts once so much has been allocated. It then has no memory behind its addresses, and its log-probabilities, tokens and sums are 0.
bool dry();

// Says why a call is refused.
template <class Status>
Status refuse(Status status, const char* why) {
  fprintf(stderr, "stand-in: %s\n", why);
  return status;
}

inline float widen(uint16_t bits) { return std::bit_cast<float>(uint32_t(bits) << 16); }

inline uint32_t narrow(float value) {
  uint32_t bits = std::bit_cast<uint32_t>(value);
  return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// Ends the running command and fails the context, as a fault on a GPU does.
[[noreturn]] void fault(CUresult result, const char* format, ...) __attribute__((format(printf, 2, 3)));

// Where bytes of device memory lie on the host. They must be aligned, and within one allocation.
void* reach(const void* address, size_t bytes, size_t alignment);

// Queues work on a stream, or adds it to the graph that the stream is capturing.
CUresult enqueue(CUstream stream, const char* name, std::function<void()> work);

bool has_context();

struct Kernel {
  const char* name;
  unsigned max_threads;
  size_t parameters;
  void (*call)(const uint64_t* arguments);
};

bool add_kernel(const Kernel& kernel);
const Kernel* find_kernel(const char* name);

void run_grid(const Kernel& kernel, unsigned x, unsigned y, unsigned threads, unsigned shared_bytes, const uint64_t* arguments);

// Leaves the running thread of a kernel for good, if there is one.
void abandon_grid();

struct Fault {};

}  // namespace standin
