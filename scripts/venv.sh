# ./run and ./check source this file, and call its functions in the repository's root.

# The folder of .venv's programs. Windows' Python, as run from Git Bash, calls it Scripts.
venv_bin() {
    if [ -d .venv/Scripts ]; then echo .venv/Scripts; else echo .venv/bin; fi
}

venv_pip() {
    "$(venv_bin)/python" -m pip "$@"
}

# pip would spend half its time compiling modules to bytecode, and most of them are never imported. So pip
# compiles none, and Python saves a module's bytecode when it first imports it.
unset PYTHONDONTWRITEBYTECODE
venv_install() {
    # setuptools warns of every editable install, which a user can do nothing about.
    PYTHONWARNINGS=ignore venv_pip install --quiet --no-compile "$@"
}

# ensure_venv [EXTRA]: create .venv and install the project, unless pyproject.toml is as it was last time.
ensure_venv() {
    local stamp=".venv/installed${1:+-$1}" python
    cmp -s pyproject.toml "$stamp" && return
    if ! venv_pip --version >/dev/null 2>&1; then
        python=$(find_python) || { echo "error: Python 3.11 to 3.14 is needed; install one or set PYTHON" >&2; exit 1; }
        "$python" -m venv .venv
    fi
    echo "Installing into .venv; the first time takes a few minutes." >&2
    install_cpu_torch >&2
    # SuperSuit requires tinyscaler, which often needs a C compiler, but uses it only to resize images. So
    # SuperSuit is installed without it, and pip is told not to complain of that.
    venv_install --no-warn-conflicts --editable ".${1:+[$1]}" >&2
    venv_install --no-deps "supersuit>=3.11" >&2
    # Compiling trueskill gives a SyntaxWarning, which would otherwise open the first command's output.
    "$(venv_bin)/python" -W ignore -c 'import trueskill'
    cp pyproject.toml .venv/installed
    cp pyproject.toml "$stamp"
}

find_python() {
    local name
    for name in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python py}; do
        "$name" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null &&
            echo "$name" && return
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
