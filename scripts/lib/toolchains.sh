# SPDX-License-Identifier: MPL-2.0
# shellcheck shell=bash
# Sets up the toolchains that this machine does not have, each once, in a folder of its own. Needs common.sh.

toolchains=${HALF_TOOLCHAINS:-${XDG_CACHE_HOME:-$HOME/.cache}/half}

# conda_prefix NAME PACKAGE...: installs the packages from conda-forge, and prints the folder.
conda_prefix() {
  local prefix=$toolchains/$1
  shift
  if [ ! -e "$prefix/.complete" ]; then
    echo "Installing with micromamba in $prefix: $*" >&2
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2 || return
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}

# cuda_prefix VERSION: the compiler, runtime and CCCL of that release, without conda's own host compiler.
cuda_prefix() {
  case $1 in
    # This release's packages ask for that compiler, and have cicc where later ones have a package for it.
    12.0) conda_prefix cuda-12.0 --no-deps cuda-nvcc-tools=12.0.76 cuda-nvcc-impl=12.0.76 \
      cuda-nvcc-dev_linux-64=12.0.76 cuda-cudart-dev_linux-64=12.0.107 cuda-cudart-static_linux-64=12.0.107 \
      cuda-cccl_linux-64=12.0 cuda-cccl-impl=2.0 ;;
    *) conda_prefix "cuda-$1" "cuda-version=$1" cuda-nvcc-tools cuda-nvcc-dev_linux-64 cuda-nvvm-tools cuda-nvvm-impl \
      cuda-cudart-dev cuda-cudart-static cuda-cccl ;;
  esac
}

# The archive that this machine installs from, if it is Debian's.
debian_mirror() {
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u | head -1
}

# in_debian SUITE COMMAND...: runs the command in that release of Debian, in the current folder. The repository, the
# toolchains and the folders in $shared_folders are at their usual paths. The mounts end with the command.
shared_folders=()
in_debian() {
  local system=$toolchains/debian-$1 as_root=()
  if [ "$(id -u)" -ne 0 ]; then as_root=(sudo); fi
  if [ ! -e "$system.complete" ]; then
    echo "Installing Debian $1 with debootstrap in $system" >&2
    install_packages debootstrap
    mkdir -p "$toolchains"
    # shellcheck disable=SC2046
    "${as_root[@]}" debootstrap --variant=minbase "$1" "$system" $(debian_mirror) \
      /usr/share/debootstrap/scripts/sid >"$system.log" || return
    touch "$system.complete"
  fi
  shift
  # shellcheck disable=SC2016
  "${as_root[@]}" unshare --mount bash -ec '
    system=$1 && shift
    while [ "$1" != -- ]; do mkdir -p "$system$1" && mount --rbind "$1" "$system$1" && shift; done
    shift && exec chroot "$system" env --chdir="$PWD" "$@"' \
    - "$system" /proc /dev "$root" "$toolchains" "${shared_folders[@]}" -- "$@"
}

# install_in_debian SUITE PACKAGE...
install_in_debian() {
  local suite=$1
  shift
  # shellcheck disable=SC2016
  (cd "$root" && in_debian "$suite" bash -c 'source scripts/lib/common.sh && install_packages "$@"' - "$@")
}
