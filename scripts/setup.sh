# shellcheck shell=sh
# What scripts/test and .ci/run share. Source it from the top of the repository.

if [ "${CI:-}" = true ]; then
    : "${CARGO_TARGET_DIR:=${XDG_CACHE_HOME:-$HOME/.cache}/tickhost-ci/target}"
    export CARGO_INCREMENTAL=0
fi
mkdir -p "${CARGO_TARGET_DIR:=target}"
target=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR="$target"

[ -d "$(rustc --print target-libdir --target wasm32-wasip2)" ] || rustup target add wasm32-wasip2

apt_install() {
    if ! command -v apt-get > /dev/null; then
        echo "install $* and run this again; without apt-get, this script can't" >&2
        exit 1
    fi
    [ "$(id -u)" = 0 ] && as_root='env' || as_root='sudo'
    $as_root apt-get update -qq
    $as_root DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" > /dev/null
}

npm_install() {
    if ! cmp -s "$1/package-lock.json" "$1/node_modules/.installed"; then
        (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund && cp package-lock.json node_modules/.installed)
    fi
}

# Puts Go 1.26 or later on the PATH. Debian's is older, so it comes from conda-forge, or else as one of Go's own modules.
find_go() {
    PATH=$PATH:$target/go/bin
    case $(GOTOOLCHAIN=local go env GOVERSION 2> /dev/null) in
    go1.2[6-9]* | go1.[3-9][0-9]*) return ;;
    esac
    if [ -x "$target/go/bin/go" ]; then
        :
    elif command -v micromamba > /dev/null; then
        micromamba create --yes --quiet --prefix "$target/go" --channel conda-forge go-nocgo=1.26
    else
        command -v go > /dev/null || apt_install golang-go
        ln -sfn "$(GOTOOLCHAIN=go1.26.3 go env GOROOT)" "$target/go"
    fi
    PATH=$target/go/bin:$PATH
}
