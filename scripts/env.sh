# shellcheck shell=bash
# Puts what scripts/setup installed on PATH. Source it to run cargo by hand.

HOTBOARD_CACHE="${XDG_CACHE_HOME:-$HOME/.cache}/hotboard"
HOTBOARD_ROOT="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
PATH="$HOTBOARD_ROOT/node_modules/.bin:$HOTBOARD_CACHE/tools/bin:$HOTBOARD_CACHE/conda/bin:$PATH:$HOME/.cargo/bin:/usr/sbin"
export PATH

if [ -f "$HOTBOARD_CACHE/rustup-toolchain" ]; then
  RUSTUP_TOOLCHAIN="$(cat "$HOTBOARD_CACHE/rustup-toolchain")"
  export RUSTUP_TOOLCHAIN
fi

# Conda's linker would tie the binary to libraries in the cache.
if [ -x "$HOTBOARD_CACHE/conda/bin/rustc" ] && command -v cc >/dev/null; then
  export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=cc
fi
