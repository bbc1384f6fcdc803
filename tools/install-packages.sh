#!/usr/bin/env bash
# Installs the system packages that are missing for the given purposes. If none is, it does nothing.
# With NO_SUDO=1, only root installs them, and others are told what they lack.
# Usage: install-packages.sh build|wheel|test|opencl|mpi|bench|scaling|fuzz|sanitize|format|tidy|venv|python...
set -euo pipefail

# Looking for the thing itself, not for its package, respects what was installed in other ways.
program() { command -v "$1"; }
compiler() { ${CXX:-c++} "$@"; }
header() { printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | compiler -E -x c++ -; }
library() { [[ $(compiler -print-file-name="$1") == /* ]]; }
opencl_loader() { PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep -F libOpenCL.so.1 || library libOpenCL.so.1; }
opencl_driver() { [[ -n ${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-} ]] || compgen -G '/etc/OpenCL/vendors/*.icd'; }
fuzzer_runtime() { [[ -n $(find -L "$(clang++ -print-resource-dir)" -name 'libclang_rt.fuzzer*.a') ]]; }
python_headers() { [[ -f $("${PYTHON:-python3}" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]]; }

missing=()
need() { "${@:2}" >/dev/null 2>&1 || missing+=("$1"); }

for purpose in "$@"; do
  case $purpose in
    build)
      need cmake program cmake
      need ninja-build program ninja
      ;&
    wheel)
      need g++ compiler --version
      need libfmt-dev header fmt/core.h
      need libcli11-dev header CLI/CLI.hpp
      need libxxhash-dev header xxhash.h
      need libboost-context-dev library libboost_context.so
      need opencl-c-headers header CL/cl.h
      need libeigen3-dev header eigen3/Eigen/SVD
      ;;
    test)
      need libgtest-dev header gtest/gtest.h
      need libgmock-dev header gmock/gmock.h
      ;;
    opencl)
      need ocl-icd-libopencl1 opencl_loader
      need pocl-opencl-icd opencl_driver
      ;;
    mpi)
      need openmpi-bin program mpirun
      need libopenmpi-dev program mpicxx
      ;;
    bench)
      need libtbb-dev header tbb/parallel_for.h
      need libfftw3-dev header fftw3.h
      ;;
    scaling) need libfftw3-mpi-dev header fftw3-mpi.h ;;
    fuzz | sanitize)
      need clang program clang++
      need libclang-rt-dev fuzzer_runtime
      need llvm program llvm-symbolizer
      ;;
    format) need clang-format program clang-format ;;
    tidy) program clang-tidy-22 >/dev/null || need clang-tidy program clang-tidy ;;
    venv) need python3-venv python3 -c 'import ensurepip, venv' ;;
    python) need python3-dev python_headers ;;
    *)
      echo "install-packages.sh: there is no purpose '$purpose'" >&2
      exit 2
      ;;
  esac
done
((${#missing[@]})) || exit 0

give_up() {
  echo "These packages are missing (by their Debian names), and $1:" >&2
  printf '  %s\n' "${missing[@]}" >&2
  echo "Install them, and try again." >&2
  exit 1
}

program apt-get >/dev/null || give_up "this system has no apt-get"
as_root=()
if ((EUID != 0)); then
  [[ -z ${NO_SUDO:-} ]] || give_up "you are not root"
  program sudo >/dev/null || give_up "you are not root and have no sudo"
  as_root=(sudo)
fi
apt_get() { "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@"; }

echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
# One broken source fails the update, though the others may have all that is needed.
apt_get update || true
apt_get install -y --no-install-recommends "${missing[@]}" >/dev/null || give_up "apt-get could not install them"
