# shellcheck shell=bash
# Sourced by the other scripts, from the top of the checkout.

export PATH=$PWD/.venv/bin:$PATH

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

update_package_lists() {
    [[ -n ${package_lists_are_fresh-} ]] || as_root apt-get update -qq
    package_lists_are_fresh=yes
}

# Installs those of the Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so these must be installed already: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs the packages that a file lists.
install_listed() {
    local packages
    mapfile -t packages < <(grep -v -e '^#' -e '^$' "$1")
    install_packages "${packages[@]}"
}

# Fills .venv with NumPy 2, which the tests hold Gantry against, and the other Python tools.
install_python() {
    cmp -s tests/requirements.txt .venv/requirements.txt && return
    install_packages python3 python3-venv ca-certificates
    [[ -x .venv/bin/pip ]] || python3 -m venv .venv
    .venv/bin/pip install --quiet --disable-pip-version-check -r tests/requirements.txt
    cp tests/requirements.txt .venv/requirements.txt
}
