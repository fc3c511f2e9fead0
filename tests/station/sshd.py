"""The system's own sshd on loopback, with a port for each box, and an `ssh` that stays local."""

import contextlib
import getpass
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

SSHD = shutil.which("sshd", path=f"/usr/sbin{os.pathsep}{os.environ['PATH']}")
SSH = shutil.which("ssh")


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@contextlib.contextmanager
def serving(home, folders):
    """Gives each folder's port. With `home` first on the path, `ssh -t` is an admin's login."""
    for name in ("host", "admin"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", home / name], check=True)
    with contextlib.ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in folders]
        ports = [one.getsockname()[1] for one in sockets]
    lines = [
        f"HostKey {home}/host",
        "PidFile none",
        "StrictModes no",  # the temporary folder is everyone's
        "PasswordAuthentication no",
        "KbdInteractiveAuthentication no",
        "Subsystem sftp internal-sftp",
        f"SetEnv PATH={home}:{Path(sys.executable).parent}:/usr/bin:/bin",
        *(f"ListenAddress 127.0.0.1:{port}" for port in ports),
    ]
    for port, folder in zip(ports, folders, strict=True):
        keys = f"{home}/admin.pub {folder}/.ssh/authorized_keys"
        lines += [f"Match LocalPort {port}", f"AuthorizedKeysFile {keys}"]
    (home / "sshd_config").write_text("\n".join(lines) + "\n")
    (home / "config").write_text(
        f"UserKnownHostsFile {home}/known\nStrictHostKeyChecking accept-new\nIdentityAgent none\n"
        "KexAlgorithms curve25519-sha256\n"
    )
    login = f'[ "$1" = -t ] && set -- -i {home}/admin "$@"'
    script(home / "ssh", f'{login}\nexec {SSH} -F {home}/config "$@"')
    script(home / "sudo", f'[ "$1 $2" = "-u {getpass.getuser()}" ] && shift 2 && exec "$@"')
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # as its own service would
    command = [SSHD, "-De", "-f", home / "sshd_config"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as sshd:
        try:
            for _ in ports:
                assert "listening" in (line := sshd.stderr.readline()), line
            yield ports
        finally:
            sshd.terminate()
