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
