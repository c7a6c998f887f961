// libcuda, as far as the backend uses it. Work waits until it is synchronised, so a caller who does not wait gets no result.
#include <sys/mman.h>

#include <chrono>
#include <cmath>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "standin.h"

struct Command {
  const char* name;
  std::function<void()> work;
};

struct CUgraph_st {
  std::vector<Command> commands;
};

struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st : CUgraph_st {
  CUgraph capturing = nullptr;
};

struct CUevent_st {
  std::chrono::steady_clock::time_point time;
  bool reached = false;
};

struct CUfunc_st {
  const standin::Kernel* kernel;
  unsigned max_shared = 48 << 10;
};

struct CUmod_st {
  std::string ptx;
  std::map<std::string, CUfunc_st> functions;
};

struct CUctx_st {
  int users = 0;
};

namespace standin {

std::recursive_mutex calls;

namespace {

struct Allocation {
  uint64_t address;
  size_t size;
  char* host;
  size_t reserved;  // of a range that memory is mapped into
};

constexpr size_t PAGE = 2 << 20;

// The host cannot read at a device's addresses, so a kernel that does not go through at() crashes.
uint64_t next_address = 1ull << 60;
std::map<uint64_t, Allocation> allocations;
std::map<uint64_t, size_t> mappings;
Allocation recent[16];
size_t allocated;

std::set<void*> objects;  // streams, modules, events and graphs
CUctx_st primary;
thread_local CUcontext current;
bool initialised;
CUresult failure;
const char* running = "";

int capability() { return setting("STAND_IN_CAPABILITY", 86); }
size_t total_memory() { return setting("STAND_IN_MEMORY", 1.5e9); }
unsigned shared_limit() { return (capability() == 90 ? 227 : capability() == 80 ? 163 : 99) << 10; }

template <class T>
CUresult make(T** made, T* object) {
  objects.insert(*made = object);
  return CUDA_SUCCESS;
}

template <class T>
CUresult destroy(T* object) {
  if (!objects.erase(object)) return CUDA_ERROR_INVALID_HANDLE;
  delete object;
  return CUDA_SUCCESS;
}

CUresult release(uint64_t address, bool on_host) {
  auto found = allocations.find(address);
  if (found == allocations.end() || on_host != (address == uint64_t(found->second.host))) return CUDA_ERROR_INVALID_VALUE;
  if (!on_host && !found->second.reserved) allocated -= found->second.size;
  if (found->second.host) munmap(found->second.host, std::max(found->second.size, found->second.reserved));
  allocations.erase(found);
  memset(recent, 0, sizeof recent);
  return CUDA_SUCCESS;
}

char* map(size_t size) { return (char*)mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0); }

// A kernel's output is its first argument. If that is in the host's memory, this clears as much as any but a Read gives.
CUresult clear_result(CUstream stream, uint64_t output) {
  for (auto& [address, a] : allocations) {
    if (address != uint64_t(a.host) || output - address >= a.size) continue;
    size_t bytes = std::min<size_t>(address + a.size - output, 64 << 10);
    return enqueue(stream, "a dry kernel", [=] { memset((void*)output, 0, bytes); });
  }
  return CUDA_SUCCESS;
}

}  // namespace

double setting(const char* name, double usual) { return getenv(name) ? atof(getenv(name)) : usual; }

bool dry() {
  static bool begun;
  return begun |= allocated > setting("STAND_IN_DRY_FROM", INFINITY);
}

bool has_context() { return current && primary.users > 0; }

void fault(CUresult result, const char* format, ...) {
  va_list values;
  va_start(values, format);
  fprintf(stderr, "stand-in: %s: ", running), vfprintf(stderr, format, values), fputc('\n', stderr);
  va_end(values);
  failure = result;
  abandon_grid();
  throw Fault();
}

void* reach(const void* pointer, size_t bytes, size_t alignment) {
  uint64_t address = uint64_t(pointer);
  if (address & (alignment - 1)) fault(CUDA_ERROR_MISALIGNED_ADDRESS, "a misaligned access of %zu bytes", bytes);
  Allocation& a = recent[address >> 32 & 15];
  if (address - a.address >= a.size) {
    auto after = allocations.upper_bound(address);
    a = after == allocations.begin() ? Allocation{} : std::prev(after)->second;
  }
  if (address - a.address + bytes > a.size) fault(CUDA_ERROR_ILLEGAL_ADDRESS, "an access of %zu bytes outside any allocation", bytes);
  return a.host + (address - a.address);
}

CUresult enqueue(CUstream stream, const char* name, std::function<void()> work) {
  if (!objects.count(stream)) return CUDA_ERROR_INVALID_HANDLE;
  (stream->capturing ? stream->capturing : stream)->commands.push_back({name, std::move(work)});
  return CUDA_SUCCESS;
}

}  // namespace standin

using namespace standin;

#define AFTER_INIT                  \
  std::lock_guard locked(calls); \
  if (!initialised) return CUDA_ERROR_NOT_INITIALIZED
#define IN_CONTEXT                                         \
  AFTER_INIT;                                              \
  if (!has_context()) return CUDA_ERROR_INVALID_CONTEXT; \
  if (failure) return failure

extern "C" {

CUresult cuInit(unsigned flags) {
  if (setting("STAND_IN_DEVICES", 1) == 0) return CUDA_ERROR_NO_DEVICE;
  return (initialised = flags == 0) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int* version) { return *version = setting("STAND_IN_DRIVER", 12020), CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult, const char** text) { return *text = "refused by the stand-in", CUDA_SUCCESS; }

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  AFTER_INIT;
  return (*device = ordinal) == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice) { return snprintf(name, size, "stand-in"), CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return *bytes = total_memory(), CUDA_SUCCESS; }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return *value = capability() / 10, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return *value = capability() % 10, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return *value = setting("STAND_IN_PROCESSORS", 6), CUDA_SUCCESS;
    default: return CUDA_ERROR_NOT_SUPPORTED;
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  AFTER_INIT;
  return *context = &primary, primary.users++, CUDA_SUCCESS;
}

// A real driver would tidy up. This one reports the leak.
CUresult cuDevicePrimaryCtxRelease(CUdevice) {
  IN_CONTEXT;
  if (--primary.users > 0 || allocations.size() + mappings.size() + objects.size() == 0) return CUDA_SUCCESS;
  return refuse(CUDA_ERROR_ILLEGAL_STATE, "memory or objects were not freed");
}

CUresult cuCtxSetCurrent(CUcontext context) { return current = context, CUDA_SUCCESS; }

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  IN_CONTEXT;
  return *total = total_memory(), *free = *total - std::min(allocated, *total), CUDA_SUCCESS;
}

// Each allocation has 4 GB of addresses or more to itself. A small one starts as NaN.
CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  IN_CONTEXT;
  if (size == 0) return CUDA_ERROR_INVALID_VALUE;
  if (allocated + size > total_memory()) return CUDA_ERROR_OUT_OF_MEMORY;
  char* host = dry() ? nullptr : map(size);
  if (host) memset(host, 0xff, std::min<size_t>(size, 16 << 20));
  allocations[*address = next_address] = {next_address, size, host};
  next_address += ((size >> 32) + 1) << 32, allocated += size;
  return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void** address, size_t size) {
  IN_CONTEXT;
  *address = map(size);
  allocations[uint64_t(*address)] = {uint64_t(*address), size, (char*)*address};
  return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t, CUdeviceptr, unsigned long long flags) {
  IN_CONTEXT;
  if (size % PAGE || flags) return CUDA_ERROR_INVALID_VALUE;
  allocations[*address = next_address] = {next_address, 0, map(size), size};
  next_address += ((size >> 32) + 1) << 32;
  return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size, const CUmemAllocationProp* p, unsigned long long flags) {
  IN_CONTEXT;
  if (size % PAGE || flags || p->type != CU_MEM_ALLOCATION_TYPE_PINNED || p->location.type != CU_MEM_LOCATION_TYPE_DEVICE) return CUDA_ERROR_INVALID_VALUE;
  return allocated + size > total_memory() ? CUDA_ERROR_OUT_OF_MEMORY : make((size_t**)handle, new size_t(size));
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  IN_CONTEXT;
  return destroy((size_t*)handle);
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle, unsigned long long flags) {
  IN_CONTEXT;
  if (!objects.count((size_t*)handle) || size != *(size_t*)handle || offset || flags || !mappings.emplace(address, size).second) return CUDA_ERROR_INVALID_VALUE;
  return allocated += size, CUDA_SUCCESS;
}

// A range can be reached as far as access has been given, which must be from its start on.
CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc* list, size_t count) {
  IN_CONTEXT;
  Allocation& range = std::prev(allocations.upper_bound(address))->second;
  if (count != 1 || list->flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE || !mappings.count(address) || address != range.address + range.size ||
      range.size + size > range.reserved) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return range.size += size, memset(recent, 0, sizeof recent), CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  IN_CONTEXT;
  if (!mappings.count(address) || mappings[address] != size) return CUDA_ERROR_INVALID_VALUE;
  return mappings.erase(address), allocated -= size, CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
  IN_CONTEXT;
  return allocations.count(address) && allocations[address].reserved == size ? release(address, false) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFree(CUdeviceptr address) {
  IN_CONTEXT;
  return release(address, false);
}

CUresult cuMemFreeHost(void* address) {
  IN_CONTEXT;
  return release(uint64_t(address), true);
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  IN_CONTEXT;
  return make(stream, new CUstream_st);
}

CUresult cuStreamDestroy(CUstream stream) {
  IN_CONTEXT;
  return destroy(stream);
}

CUresult cuStreamSynchronize(CUstream stream) {
  IN_CONTEXT;
  if (stream->capturing) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  try {
    for (Command& c : stream->commands) running = c.name, c.work();
  } catch (Fault) {
  }
  stream->commands.clear();
  return failure;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  IN_CONTEXT;
  const char* target = strstr((const char*)image, "\n.target sm_");
  char* suffix;
  int needed = target ? strtol(target + strlen("\n.target sm_"), &suffix, 10) : 0;
  if (!target || needed > capability() || (*suffix == 'a' && needed != capability())) return CUDA_ERROR_INVALID_PTX;
  return make(module, new CUmod_st{(const char*)image});
}

CUresult cuModuleUnload(CUmodule module) {
  IN_CONTEXT;
  return destroy(module);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  IN_CONTEXT;
  if (!find_kernel(name) || module->ptx.find(".entry " + std::string(name) + "(") == std::string::npos) return CUDA_ERROR_NOT_FOUND;
  return *function = &(module->functions[name] = {find_kernel(name)}), CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  IN_CONTEXT;
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || unsigned(value) > shared_limit()) return CUDA_ERROR_INVALID_VALUE;
  return function->max_shared = value, CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned threads_y, unsigned threads_z,
                        unsigned shared_bytes, CUstream stream, void** parameters, void**) {
  IN_CONTEXT;
  const Kernel* kernel = function->kernel;
  if (z != 1 || threads_y != 1 || threads_z != 1) return CUDA_ERROR_NOT_SUPPORTED;
  if (x == 0 || x > INT32_MAX || y == 0 || y > 65535 || threads == 0 || threads > kernel->max_threads || shared_bytes > function->max_shared) {
    return refuse(CUDA_ERROR_INVALID_VALUE, "a launch is past a limit");
  }
  if (dry()) return clear_result(stream, *(uint64_t*)parameters[0]);
  std::vector<uint64_t> arguments;
  for (size_t i = 0; i < kernel->parameters; i++) arguments.push_back(*(uint64_t*)parameters[i]);
  return enqueue(stream, kernel->name, [=] { run_grid(*kernel, x, y, threads, shared_bytes, arguments.data()); });
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  IN_CONTEXT;
  return make(event, new CUevent_st);
}

CUresult cuEventDestroy(CUevent event) {
  IN_CONTEXT;
  return destroy(event);
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  IN_CONTEXT;
  return enqueue(stream, "event", [=] { *event = {std::chrono::steady_clock::now(), true}; });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  IN_CONTEXT;
  *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count();
  return start->reached && end->reached ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
  IN_CONTEXT;
  return stream->capturing ? CUDA_ERROR_ILLEGAL_STATE : make(&stream->capturing, new CUgraph_st);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  IN_CONTEXT;
  return (*graph = std::exchange(stream->capturing, nullptr)) ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_STATE;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* exec, CUgraph graph, unsigned long long) {
  IN_CONTEXT;
  return objects.count(graph) ? make(exec, new CUgraphExec_st{*graph}) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream) {
  IN_CONTEXT;
  if (!objects.count(exec)) return CUDA_ERROR_INVALID_VALUE;
  stream->commands.insert(stream->commands.end(), exec->commands.begin(), exec->commands.end());
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
  IN_CONTEXT;
  return destroy(graph);
}

CUresult cuGraphExecDestroy(CUgraphExec exec) {
  IN_CONTEXT;
  return destroy(exec);
}

}  // extern "C"
