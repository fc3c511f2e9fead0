#!/usr/bin/env bash
# Installs or upgrades Hemlight on 64-bit Raspberry Pi OS, Bookworm or Trixie, from this checkout:
#   sudo deploy/install.sh
# The configuration and the data of an earlier install are kept.
set -euo pipefail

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

systemctl stop hemlight 2>/dev/null || true
"$here/make-venv.sh" /usr/bin/python3 "$prefix"
"$prefix/bin/python" -c "import picamera2, cv2, onnxruntime"
ln -sf "$prefix/bin/hemlight" /usr/local/bin/hemlight

id hemlight &>/dev/null || useradd --system --home-dir /var/lib/hemlight --shell /usr/sbin/nologin hemlight
usermod --append --groups gpio,video,input hemlight
install -d -o hemlight -g hemlight -m 750 /var/lib/hemlight
[[ -e /etc/hemlight/box.toml ]] || install -D -m 644 "$here/box.toml" /etc/hemlight/box.toml
install -D -m 644 "$here/hemlight.service" /etc/systemd/system/hemlight.service
install -D -m 644 "$here/90-hemlight-usb.rules" /etc/udev/rules.d/90-hemlight-usb.rules
install -D -m 644 "$here/hemlight-screen.desktop" /etc/xdg/autostart/hemlight-screen.desktop
# The Pi's own watchdog restarts it if the kernel hangs. It counts to 15 s at most.
printf '[Manager]\nRuntimeWatchdogSec=14\n' |
    install -D -m 644 /dev/stdin /etc/systemd/system.conf.d/hemlight.conf
udevadm control --reload
systemctl daemon-reexec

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
