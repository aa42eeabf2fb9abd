# Stands in for Docker. A container is a folder `<service>` or `<service>.<n>`, which is its /home/node.
docker() {
	case "$1 $2 $3" in
	'compose ps -q') for service in "${@:4}"; do ls containers | grep -E "^$service(\.|$)"; done ;;
	'compose restart '*) printf 'restarted %s\n' "${@:3}" ;;
	'restart '*) printf 'restarted %s\n' "${@:2}" ;;
	'cp '*) cp "$2" "containers/${3/:\/home\/node/}" ;;
	'exec -u node') (cd -P "containers/$4" && shift 4 && "${@/#\/home\/node/$PWD}") ;;
	*) echo "The stand-in does not know: docker $*" >&2 && return 1 ;;
	esac
}
