# Sourced from the repository's root by ./run and ./check.

# The folder of .venv's programs. Windows' Python, as run from Git Bash, calls it Scripts.
venv_bin() {
    if [ -d .venv/Scripts ]; then echo .venv/Scripts; else echo .venv/bin; fi
}

venv_pip() {
    "$(venv_bin)/python" -m pip "$@"
}

# Compiling every module takes pip half its time, and most are never imported. Python keeps those that are.
unset PYTHONDONTWRITEBYTECODE
venv_install() {
    venv_pip install --quiet --no-compile "$@"
}

# ensure_venv [EXTRA]: create .venv and install the project, unless pyproject.toml is as it was last time.
ensure_venv() {
    local stamp=".venv/installed${1:+-$1}" python
    cmp -s pyproject.toml "$stamp" && return
    if ! venv_pip --version >/dev/null 2>&1; then
        python=$(find_python) || { echo "error: Python 3.11 or newer is needed; install it or set PYTHON" >&2; exit 1; }
        "$python" -m venv .venv
    fi
    echo "Installing into .venv; the first time takes a few minutes." >&2
    install_cpu_torch >&2
    venv_install --editable ".${1:+[$1]}" >&2
    cp pyproject.toml .venv/installed
    cp pyproject.toml "$stamp"
}

find_python() {
    local name
    for name in ${PYTHON:-python3 python3.13 python3.12 python3.11 python py}; do
        "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo "$name" && return
    done
    return 1
}

# On Linux the default torch is the CUDA build, which is several GB and of no use without a GPU.
install_cpu_torch() {
    local build
    if [ "$(uname)" != Linux ] || nvidia-smi -L >/dev/null 2>&1 || venv_pip show --quiet torch 2>/dev/null; then
        return
    fi
    build=$(venv_pip index versions torch 2>/dev/null | grep -oE '[0-9][0-9.]*\+cpu' | sort -V | tail -n 1) || true
    if [ -n "$build" ]; then
        venv_install "torch==$build"
    else
        venv_install --index-url https://download.pytorch.org/whl/cpu torch ||
            echo "No CPU build of torch could be had; taking the default build." >&2
    fi
}
