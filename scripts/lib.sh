# shellcheck shell=bash
# What the shell scripts share.

# shellcheck disable=SC2034 # used by the scripts that source this file
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
    echo "error: $*" >&2
    exit 1
}

# need COMMAND HOW_TO_GET_IT
need() {
    command -v "$1" >/dev/null || fail "$1 is missing; get it with: $2"
}

need_rust_target() {
    need cargo "the installer at https://rustup.rs"
    local libraries
    libraries=$(rustc --print target-libdir --target "$1" 2>/dev/null) ||
        fail "$1 is not a Rust target; see: rustc --print target-list"
    [[ -d $libraries ]] || fail "the Rust target $1 is missing; get it with: rustup target add $1"
}

# Runs a command under its name and the time.
step() {
    echo "== [${SECONDS}s] $*"
    "$@"
}
