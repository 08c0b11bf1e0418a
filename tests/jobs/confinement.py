"""Ways to run Gantry on a machine that is short of something."""

import resource
import subprocess

import pytest
from conftest import SANITIZED

GIB = 1 << 30


def capped(**limits):
    """A `preexec_fn` that sets limits such as CPU=10."""
    if SANITIZED:
        limits.pop("DATA", None)  # ASan maps terabytes as it starts.

    def apply():
        for name, limit in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (limit, limit))

    return apply


def with_mounts(before, after=":"):
    """A `launcher` that runs shell commands around Gantry, with mounts that no one else sees."""
    private = ["unshare", "--map-root-user", "--mount"]
    trial = subprocess.run([*private, "mount", "-t", "tmpfs", "none", "/mnt"], capture_output=True)
    if trial.returncode != 0:
        pytest.skip("this process may not make mounts of its own")
    script = f'set -e; {before}; code=0; "$@" || code=$?; {after}; exit $code'
    return [*private, "sh", "-c", script, "sh"]


def on_a_small_disk(folder, options):
    """A `launcher` under which `folder` is a disk of its own, with those options of tmpfs."""
    return with_mounts(
        f"mv {folder} held; mkdir {folder}; mount -t tmpfs -o {options} none {folder}; "
        f"cp -a held/. {folder}; rm -r held",
        f"cp -a {folder} held; umount -l {folder}; rmdir {folder}; mv held {folder}",
    )


def in_a_container(memory):
    """A `launcher` under which the control groups seem to allow that many bytes."""
    top = "/sys/fs/cgroup"
    return with_mounts(
        f"mount -t tmpfs none {top}; mkdir {top}/memory; "
        f"echo {memory} | tee {top}/memory.max >{top}/memory/memory.limit_in_bytes"
    )
