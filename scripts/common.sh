# shellcheck shell=bash
# Shared by the scripts: where to build, and how to install what is missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache=${XDG_CACHE_HOME:-$HOME/.cache}/paddock
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/target}
PATH=$PATH:$HOME/.cargo/bin:/usr/sbin

have() { command -v "$1" >/dev/null; }

# Installs those of the Debian packages that are missing.
need_packages() {
  local package missing=() as_root=()
  if ! have apt-get; then
    echo "This system has no apt-get. If the next steps fail, install its versions of: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

at_least() { printf '%s\n' "$1" "$2" | sort -C -V; }

# Installs a program from conda-forge into the cache, where the system's own is absent or too old.
need_from_conda() {
  local name=$1 prefix=$cache/tools/$1
  shift
  if [[ ! -d $prefix/bin ]]; then
    have micromamba || { echo "Paddock needs $*. Install it, or install micromamba so that this script can." >&2; exit 1; }
    echo "Installing $name into $prefix with micromamba" >&2
    micromamba create -y -q -p "$prefix" -c conda-forge "$@" >&2
  fi
  PATH=$prefix/bin:$PATH
}

need_rust() {
  if ! have cargo && ! have rustup && have micromamba; then
    need_from_conda rust 'rust>=1.95'
  fi
  if ! have cargo && ! have rustup && have curl; then
    echo "Installing Rust with rustup" >&2
    curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path
  fi
  if ! at_least 1.95 "$(rustc --version 2>/dev/null | cut -d' ' -f2)"; then
    have rustup || { echo "Paddock needs Rust 1.95 or later; see https://rustup.rs" >&2; exit 1; }
    echo "Installing Rust 1.95 with rustup" >&2
    rustup toolchain install 1.95
    export RUSTUP_TOOLCHAIN=1.95
  fi
}

need_node() {
  at_least v20.19 "$(node --version 2>/dev/null)" && return
  if have micromamba; then
    need_from_conda node 'nodejs>=22'
    return
  fi
  local version=v22.20.0 platform prefix=$cache/tools/node
  platform=$(uname -sm | tr 'A-Z ' 'a-z-' | sed 's/x86_64/x64/; s/aarch64/arm64/')
  if [[ ! -x $prefix/bin/node ]]; then
    echo "Installing Node.js $version into $prefix" >&2
    mkdir -p "$prefix"
    curl -fsSL "https://nodejs.org/dist/$version/node-$version-$platform.tar.gz" | tar -xz -C "$prefix" --strip-components=1
  fi
  PATH=$prefix/bin:$PATH
}

need_build_tools() {
  if [[ $OSTYPE == linux* ]]; then
    need_packages build-essential pkg-config curl ca-certificates libwebkit2gtk-4.1-dev
  fi
  need_rust
  need_node
}

build_ui() {
  if [[ ! ui/node_modules/.package-lock.json -nt ui/package-lock.json ]]; then
    echo "Installing the UI's packages with npm" >&2
    npm ci --prefix ui --no-audit --no-fund
  fi
  npm run --prefix ui --silent build
}

# What the tests and the benchmarks need for a Docker engine and a desktop.
need_rig() {
  need_packages git procps xvfb xauth dbus-x11 dunst gnome-keyring webkit2gtk-driver xdotool imagemagick \
    fonts-dejavu-core fonts-noto-cjk docker-registry bsdutils openssh-server openssh-client strace
  if ! docker info >/dev/null 2>&1; then
    have dockerd || need_packages docker.io
    need_packages debootstrap
  fi
  ((EUID != 0)) || need_packages debootstrap
  python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
}

# The tests' and benchmarks' own Strands, with the tools that check the package for it.
need_strands() {
  export RIG_STRANDS=$cache/tools/strands/bin/python
  if ! "$RIG_STRANDS" -c 'import strands, mypy, ruff' 2>/dev/null; then
    echo "Installing Strands into $cache/tools/strands with pip" >&2
    need_packages python3-venv
    python3 -m venv "$cache/tools/strands"
    "$RIG_STRANDS" -m pip install -q 'strands-agents[openai,cedar]==1.69.*' mypy ruff
  fi
}
