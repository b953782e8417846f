#!/usr/bin/env bash
# Runs once, when Gradescope builds the image. The system's python3 runs its harness, so it is left alone.
set -euo pipefail

source_folder=$(cd "$(dirname "$0")" && pwd)
[ -f "$source_folder/environment.yml" ] || source_folder=/autograder/source
prefix=/opt/cpsy-grader # not under /root, which the unprivileged workers cannot enter
downloads=$(mktemp -d)
trap 'rm -rf "$downloads"' EXIT
umask 022

micromamba=$(command -v micromamba || true)
if [ -z "$micromamba" ]; then
    if ! command -v curl >/dev/null; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ca-certificates curl
    fi
    micromamba=$downloads/micromamba
    case $(uname -m) in
    x86_64) platform=linux-64 sha256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3 ;;
    *) platform=linux-aarch64 sha256=9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7 ;;
    esac
    curl --fail --silent --show-error --location --retry 3 --output "$micromamba" \
        "https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-$platform"
    echo "$sha256  $micromamba" | sha256sum --check --quiet
    chmod +x "$micromamba"
fi

rm -rf "$prefix"
"$micromamba" create --yes --quiet --root-prefix "$downloads" --prefix "$prefix" --file "$source_folder/environment.yml"
"$prefix/bin/python" -m pip install --quiet --no-cache-dir --root-user-action ignore py-landlock==0.1.1 pyseccomp==0.1.2
"$prefix/bin/python" -m compileall -q "$source_folder/engine"
chmod -R a+rX "$prefix" "$source_folder/engine"
chmod -R go-rwx "$source_folder/private"

# A broken environment should fail the build, and not the first student.
PYTHONPATH=$source_folder/engine "$prefix/bin/python" -P -m autograder.gradescope.run --check "$source_folder"
