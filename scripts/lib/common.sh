# SPDX-License-Identifier: MPL-2.0
# shellcheck shell=bash
# What the scripts share. Sourcing this sets $root to the repository.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# What any build of this repository needs.
build_packages=(g++ cmake ninja-build libeigen3-dev zlib1g-dev nlohmann-json3-dev libcxxopts-dev)

# The vendors' installers do not put nvcc and hipcc on the PATH.
for toolkit in /usr/local/cuda "${ROCM_PATH:-/opt/rocm}"; do
  if [ -d "$toolkit/bin" ]; then PATH=$PATH:$toolkit/bin; fi
done

# install_packages NAME...: installs those Debian packages that are missing, and says so first. A failure is only a
# warning, because what is needed may have been installed another way; if not, CMake names it.
install_packages() {
  local name missing=() as_root=()
  for name in "$@"; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$name" 2>/dev/null | grep -qx installed || missing+=("$name")
  done
  if [ ${#missing[@]} -eq 0 ]; then return; fi
  if [ -n "${HALF_NO_INSTALL:-}" ]; then
    echo "Not installing, since HALF_NO_INSTALL is set: ${missing[*]}" >&2
    return
  fi
  echo "Installing with apt-get: ${missing[*]}" >&2
  if [ "$(id -u)" -ne 0 ]; then as_root=(sudo); fi
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2 ||
    echo "Could not install them; going on with what is there." >&2
}

has_nvidia_gpu() { nvidia-smi --list-gpus >/dev/null 2>&1; }

# The driver's device is there before ROCm is installed. gfx000 stands for the CPU.
has_amd_gpu() { [ -w /dev/kfd ] || [[ $(rocm_agent_enumerator 2>/dev/null) == *gfx[1-9]* ]]; }

# Debian's hipcc, unless the machine has a ROCm of its own.
install_hipcc() { command -v hipcc >/dev/null || install_packages hipcc; }
