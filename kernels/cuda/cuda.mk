# The CUDA build and its checks. docs/gpu.md explains them.
.PHONY: lint-cuda cuda ptx test-cuda test-cuda-bundle test-cuda-kernels test-cuda-commands gpu-check gpu-bundle stand-in

# The committed PTX is built by this compiler, which drivers from 535 on can run. CUDA 13 is for checking against.
TOOLKITS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/skillslate-ci
CUDA12 := $(TOOLKITS)/cuda12
CUDA13 := $(TOOLKITS)/cuda13
INCLUDE := targets/x86_64-linux/include

$(CUDA12):
	micromamba create -q -y -p $@ -c conda-forge --no-deps libcublas-dev=12.2.5.6 cuda-cccl_linux-64=12.2 $(addsuffix =12.2.140, \
		cuda-nvcc-tools cuda-nvcc-impl cuda-nvcc-dev_linux-64 cuda-nvvm-tools cuda-nvvm-impl cuda-crt-tools cuda-crt-dev_linux-64 cuda-cudart-dev_linux-64)

$(CUDA13):
	micromamba create -q -y -p $@ -c conda-forge --no-deps libcublas-dev=13.1.0.3 cuda-cccl_linux-64=13.0 \
		cuda-nvcc-tools=13.0.88 cuda-crt-dev_linux-64=13.0.88 cuda-cudart-dev_linux-64=13.0.96

# The build needs cuda.h alone: an installed toolkit's, or else conda-forge's.
CUDA_INCLUDE ?= $(firstword $(dir $(wildcard $(CUDA_HOME)/include/cuda.h /usr/local/cuda/include/cuda.h)) $(CUDA12)/$(INCLUDE))
# The driver's symbols are left for the first call to find: see driver/link.
CUDA_ENV := CGO_ENABLED=1 CGO_LDFLAGS='-L$(CURDIR)/kernels/cuda/driver/link -Wl,--export-dynamic,--unresolved-symbols=ignore-in-object-files,-z,lazy' \
	CGO_CFLAGS='-O2 -w -I$(CURDIR)/kernels/cuda/driver/include -I$(CUDA_INCLUDE)'

$(CUDA12)/$(INCLUDE): | $(CUDA12)

cuda: | $(CUDA_INCLUDE)
	$(CUDA_ENV) go build -tags cuda -o bin/harness ./harness

KERNEL_SOURCE := kernels/cuda/src

PTX := bin/ptx

ptx: kernels/cuda/ptx/compute_80.ptx.gz kernels/cuda/ptx/compute_90a.ptx.gz kernels/cuda/ptx/hybrid.ptx.gz

kernels/cuda/ptx/%.ptx.gz: $(PTX)/%.ptx
	gzip -9n <$< >$@

COMPILE_PTX = mkdir -p $(@D) && $(CUDA12)/bin/nvcc -std=c++17 -Werror all-warnings -ptx -o $@

$(PTX)/compute_%.ptx: $(wildcard $(KERNEL_SOURCE)/*) | $(CUDA12)
	$(COMPILE_PTX) -arch=compute_$* $(KERNEL_SOURCE)/kernels.cu

$(PTX)/hybrid.ptx: $(wildcard $(KERNEL_SOURCE)/*) | $(CUDA12)
	$(COMPILE_PTX) -arch=compute_80 $(KERNEL_SOURCE)/hybrid.cu

# The stand-in is both libraries in one file.
STAND_IN ?= $(CURDIR)/bin/stand-in
STAND_IN_SPEED := -O3 -march=native
STAND_IN_SOURCE := kernels/cuda/standin
STAND_IN_OBJECTS := $(patsubst $(STAND_IN_SOURCE)/%.cpp,$(STAND_IN)/%.o,$(wildcard $(STAND_IN_SOURCE)/*.cpp))

stand-in: $(STAND_IN)/libcuda.so.1

$(STAND_IN)/kernels.o $(STAND_IN)/hybrid.o: $(wildcard $(KERNEL_SOURCE)/*)
$(STAND_IN)/%.o: $(STAND_IN_SOURCE)/%.cpp $(wildcard $(STAND_IN_SOURCE)/*.h) | $(CUDA12)
	@mkdir -p $(@D)
	$(CXX) -std=c++20 $(STAND_IN_SPEED) -fPIC -fno-semantic-interposition -fno-strict-aliasing -fcf-protection=none -U_FORTIFY_SOURCE \
		-I$(KERNEL_SOURCE) -isystem $(CUDA12)/$(INCLUDE) -c $< -o $@

$(STAND_IN)/libcuda.so.1: $(STAND_IN_OBJECTS)
	$(CXX) -shared -Wl,-Bsymbolic $^ -o $@
	ln -sf libcuda.so.1 $(@D)/libcublas.so.12

CUDA_PACKAGES := ./kernels/cuda/... ./bench/gpucheck ./harness ./harness/cli
CUDA_TEST := $(CUDA_ENV) LD_LIBRARY_PATH=$(STAND_IN) CUDA12=$(CUDA12) CUDA13=$(CUDA13) go test -tags cuda -timeout 15m

# make -j runs these side by side.
test-cuda: test-cuda-bundle test-cuda-kernels test-cuda-commands

test-cuda-bundle: stand-in gpu-bundle
	$(CUDA_TEST) ./bench/gpucheck

test-cuda-kernels: stand-in | $(CUDA13)
	$(CUDA_TEST) ./kernels/cuda/...

test-cuda-commands: stand-in
	$(CUDA_TEST) -run '^TestCUDA' ./harness

lint-cuda: | $(CUDA_INCLUDE)
	$(CUDA_ENV) go vet -tags cuda $(CUDA_PACKAGES)
	$(CUDA_ENV) golangci-lint run --build-tags cuda $(CUDA_PACKAGES)

BUNDLE := bin/gpu-check

gpu-bundle: | $(CUDA_INCLUDE)
	$(CUDA_ENV) go build -tags cuda -ldflags=-s -o $(BUNDLE)/ ./harness ./bench/gpucheck
	cp bench/testdata/peer.py $(BUNDLE)
	tar -C $(dir $(BUNDLE)) -czf $(BUNDLE).tar.gz $(notdir $(BUNDLE))

gpu-check: gpu-bundle
	$(BUNDLE)/gpucheck -results bench/results.json $(GPU_CHECK)
