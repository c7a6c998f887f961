// A block's threads, each with a stack of its own. A warp runs as far as it can before the next starts, so a missing
// barrier shows as a wrong result.
#pragma once
#include <vector>

#include "standin.h"

namespace standin {

struct Dimensions {
  unsigned x, y, z;
};

// A Copy to shared memory lands only when its thread waits for it.
struct Copy {
  void* to;
  const void* from;  // null for zeros
  int bytes;
};

extern Dimensions thread_index, block_index, block_size, grid_size;

// The running thread's.
std::vector<Copy>& copies();

// Where bytes of the block's dynamic shared memory lie.
void* reach_shared(uint32_t address, size_t bytes);
constexpr uint32_t SHARED_BASE = 1024;

void meet_block();

// Waits for the whole warp to come with the same operation, which is then given each lane's part.
void meet_warp(void (*operation)(void* const* parts), void* part);

}  // namespace standin
