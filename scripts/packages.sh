# shellcheck shell=bash

# Usage: install_packages WHAT PACKAGE...
# Installs Debian packages. Where that cannot be done, it says what to install, and exits.
install_packages() {
    local what=$1 apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    shift
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    echo "Installing $what ($*)" >&2
    if command -v apt-get >/dev/null; then
        # One broken source fails the update, though the others may have the packages.
        "${apt[@]}" update || true
        "${apt[@]}" install -y --no-install-recommends "$@" && return
    fi
    echo "error: could not install $what" >&2
    echo "help: install that with your system's package manager (on Debian: $*), and try again" >&2
    exit 1
}

# Prints a Python that has pip, if there is one or one can be made without root.
python_with_pip() {
    python3 -m pip --version &>/dev/null || python3 -m venv .tools/venv &>/dev/null || true
    local python
    for python in python3 .tools/venv/bin/python /usr/bin/python3; do
        "$python" -m pip --version &>/dev/null && echo "$python" && return
    done
    return 1
}

# Usage: install_wheels FOLDER ARGUMENT...
install_wheels() {
    python_with_pip >/dev/null || install_packages "Python 3 with pip" python3-pip
    PIP_ROOT_USER_ACTION=ignore "$(python_with_pip)" -m pip install --quiet --no-user --upgrade \
        --disable-pip-version-check --only-binary :all: --target "$@"
}
