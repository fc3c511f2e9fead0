#!/usr/bin/env bash
# Installs or upgrades Hemlight on 64-bit Raspberry Pi OS, Bookworm or Trixie, from this checkout:
#   sudo deploy/install.sh
# The configuration and the data of an earlier install are kept.
set -euo pipefail
umask 022

here=$(cd "$(dirname "$0")" && pwd)
prefix=/opt/hemlight

refuse() {
    echo "install.sh: $1" >&2
    exit 2
}

# shellcheck source=/dev/null
release=$(. /etc/os-release && echo "${VERSION_CODENAME:-unknown}")
[[ $(dpkg --print-architecture) == arm64 ]] || refuse "this needs the 64-bit Raspberry Pi OS"
[[ $release == bookworm || $release == trixie ]] || refuse "this needs Bookworm or Trixie, not $release"
[[ $EUID == 0 ]] || refuse "run it with sudo"

apt-get update
apt-get install --yes --no-install-recommends \
    build-essential python3-dev python3-venv python3-numpy python3-lgpio python3-picamera2

put_back() {
    [[ -d $prefix.earlier ]] || return 0
    rm -rf "$prefix" && mv "$prefix.earlier" "$prefix"
    if systemctl is-enabled --quiet hemlight; then systemctl start hemlight; fi
    echo "install.sh: the upgrade failed, and the earlier version is back" >&2
}

# A virtual environment cannot be built elsewhere and moved, so the earlier one stands aside.
systemctl stop hemlight 2>/dev/null || true
trap put_back EXIT
if [[ -d $prefix && ! -d $prefix.earlier ]]; then mv "$prefix" "$prefix.earlier"; fi
"$here/make-venv.sh" /usr/bin/python3 "$prefix"
"$prefix/bin/python" -c "import picamera2, cv2, onnxruntime"
trap - EXIT
rm -rf "$prefix.earlier"
ln -sf "$prefix/bin/hemlight" /usr/local/bin/hemlight

id hemlight &>/dev/null || useradd --system --home-dir /var/lib/hemlight hemlight
# sshd runs even a forced command through the shell. The user has no password.
usermod --shell /bin/sh --append --groups gpio,video,input hemlight
install -d -o hemlight -g hemlight -m 750 /var/lib/hemlight
[[ -e /etc/hemlight/box.toml ]] || install -D -m 644 "$here/box.toml" /etc/hemlight/box.toml
install -D -m 644 "$here/hemlight.service" /etc/systemd/system/hemlight.service
install -D -m 644 "$here/90-hemlight-usb.rules" /etc/udev/rules.d/90-hemlight-usb.rules
install -D -m 644 "$here/hemlight-screen.desktop" /etc/xdg/autostart/hemlight-screen.desktop
install -D -m 644 "$here/sshd.conf" /etc/ssh/sshd_config.d/hemlight.conf
# The Pi's own watchdog restarts it if the kernel hangs. It counts to 15 s at most.
printf '[Manager]\nRuntimeWatchdogSec=14\n' |
    install -D -m 644 /dev/stdin /etc/systemd/system.conf.d/hemlight.conf
systemctl daemon-reexec
systemctl try-reload-or-restart ssh || true  # a box need not have it

if systemctl is-enabled --quiet hemlight; then
    systemctl start hemlight
    echo "Upgraded, and running."
else
    # Not started yet, since the example's pins may not be yours.
    cat <<'NEXT'
Installed. Next:
  sudoedit /etc/hemlight/box.toml
  sudo -u hemlight hemlight doctor --attended
  sudo systemctl enable --now hemlight
NEXT
fi
