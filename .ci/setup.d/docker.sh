# shellcheck shell=bash
# Starts a Docker engine and exports its DOCKER_HOST. There is no registry, so the base images are made here.

apt_install docker.io busybox-static mmdebstrap iproute2

docker_root=$tools/docker
docker_run=$(mktemp -d)
mkdir -p "$docker_root"

docker_debian() {
	local packages=(
		bc binutils bsdextrautils bzip2 ca-certificates curl file gawk gettext-base git jq less patch procps
		python-is-python3 python3 python3-pip python3-pytest python3-venv sqlite3 tree tzdata unzip xxd zip
	)
	mmdebstrap --quiet --variant=apt --include="${packages[*]}" \
		--dpkgopt='path-exclude=/usr/share/'{doc,man,locale}'/*' \
		--customize-hook='rm "$1"/usr/lib/python3*/EXTERNALLY-MANAGED' bookworm - |
		docker import --change 'CMD ["bash"]' --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - "$1"
}

docker_busybox() {
	local root=$docker_run/busybox
	mkdir -p "$root/bin"
	cp /bin/busybox "$root/bin"
	chroot "$root" /bin/busybox --install -s /bin
	tar -C "$root" -c . | docker import --change 'CMD ["sh"]' - "$1"
}

# docker_image MAKER NAME [ALIAS...]
docker_image() {
	local alias
	docker image inspect "$2" >/dev/null 2>&1 || "$1" "$2" >/dev/null
	for alias in "${@:3}"; do docker tag "$2" "$alias"; done
}

# Its own network namespace keeps the networks that Compose files make off this machine's.
echo '{}' >"$docker_run/daemon.json"
export DOCKER_HOST=unix://$docker_run/docker.sock
unshare --net dockerd --bridge=none --iptables=false --ip-forward=false --ip-masq=false --host "$DOCKER_HOST" \
	--config-file "$docker_run/daemon.json" --data-root "$docker_root/data" --exec-root "$docker_run/exec" \
	--pidfile "$docker_run/pid" >"$logs/docker" 2>&1 &
at_exit "kill $! && wait $!; umount $docker_run/exec/netns/default 2>/dev/null; rm -rf $docker_run"
curl -fsS -o /dev/null --retry 60 --retry-delay 1 --retry-all-errors --unix-socket "$docker_run/docker.sock" http://localhost/_ping 2>/dev/null ||
	{ tail -n 20 "$logs/docker" >&2 && false; }

docker_image docker_busybox busybox:latest
docker_image docker_debian debian:bookworm-slim debian:{bookworm,12,12-slim} ubuntu:{22.04,24.04} \
	python:3.{10,11,12,13}{,-slim,-slim-bookworm}
