# Each check judges "$file" by what it means, so that any correct way of making it passes.

export PATH=/usr/bin:/bin
scratch=$(mktemp -d)

fail() {
	echo "$1"
	exit 1
}

# expect NAME CHECK...
expect() {
	local file=./$1
	"${@:2}" || fail "$1: not as it should be"
}

# only FOLDER NAME... refuses any other file in the folder.
only() {
	local found
	[ -d "$1" ] || return 0
	printf '%s\n' "${@:2}" >"$scratch/known"
	found=$(find "./$1" ! -type d | sed 's|^\(\./\)*||' | grep -vxF -f "$scratch/known")
	[ -z "$found" ] || fail "$found: should not be there"
}

# probe NAME SCRIPT CHECK... judges what a script prints.
probe() {
	local file=$scratch/probe
	timeout 10 bash -c "$2" >"$file" </dev/null
	{ [ $? != 124 ] && "${@:3}"; } || fail "test $1: not as it should be"
}

plain() { [ -f "$file" ] && [ ! -L "$file" ]; }
absent() { [ ! -e "$file" ] && [ ! -L "$file" ]; }
anything() { true; }
folder() { [ -d "$file" ] && [ ! -L "$file" ]; }
link_to() { [ "$(readlink "$file")" = "$1" ]; }
with_mode() { [ "$(stat -c %a "$file")" = "$1" ] && "${@:2}"; }
hashed() { plain && [ "$(sha256sum <"$file")" = "$1  -" ]; }

trimmed() { sed 's/[ \t\r]*$//' "$file"; }
text() { plain && [ "$(trimmed)" = "$1" ]; }
unordered() { plain && [ "$(printf '%s\n' "$(trimmed)" | LC_ALL=C sort)" = "$1" ]; }

# Blank lines, and quotes that a field does not need, make no difference.
csv() { plain && [ "$(trimmed | sed -E '/^$/d; :again; s/(^|,)"([^", ][^",]*)?"(,|$)/\1\2\3/; t again')" = "$1" ]; }

json() {
	plain && [ "$(jq -s --argjson want "$1" '
		def equals($want):
			if type != ($want | type) then false
			elif type == "number" then (. - $want | fabs) < 1e-6
			elif type == "array" or type == "object" then . as $got | keys == ($want | keys) and all(keys[]; . as $key | $got[$key] | equals($want[$key]))
			else . == $want end;
		equals([$want])' "$file")" = true ]
}

gzipped() {
	local packed=$file
	plain || return
	local file
	file=$(mktemp -p "$scratch")
	gzip -dc <"$packed" >"$file" && chmod "$(stat -c %a "$packed")" "$file" && "$@"
}

# archive SCRIPT runs checks among the members.
archive() {
	local members
	members=$(mktemp -d -p "$scratch")
	plain && tar -xpf - -C "$members" <"$file" && (cd "$members" && eval "$1")
}
