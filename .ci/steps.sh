# shellcheck shell=bash
export CI=true DEBIAN_FRONTEND=noninteractive

# within LIMIT COMMAND...
within() {
    echo "[$((SECONDS / 60)) min] ${*:2}"
    timeout --verbose --kill-after=20s "$@" </dev/null
}

# A download gets a second try.
fetch() { within "$@" || within "$@"; }

debian() {
    if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" != $# ]; then
        fetch 3m apt-get update -qq
        fetch 10m apt-get install -y -qq --no-install-recommends -o Dpkg::Use-Pty=0 "$@"
    fi
}
