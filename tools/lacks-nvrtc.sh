#!/usr/bin/env bash
# Succeeds if NVIDIA's driver is installed, but no CUDA toolkit provides the compiler NVRTC.
set -euo pipefail

[[ -z ${TREADLE_NVRTC:-} ]] || exit 1
libraries=$(
  PATH=$PATH:/sbin:/usr/sbin ldconfig -p
  IFS=:
  for folder in ${LD_LIBRARY_PATH:-} {"${CUDA_HOME:-}","${CUDA_PATH:-}","${CONDA_PREFIX:-}",/usr/local/cuda}/lib{,64}; do
    ls "$folder" 2>/dev/null || true
  done
)
[[ $libraries == *libcuda.so.1* && $libraries != *libnvrtc.so.* ]]
