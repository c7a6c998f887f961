# Builtins that gojq lacks, or has with another behaviour than jq's. A query gets only those that it calls.
# A definition goes on in the lines that are indented.
# One whose name starts with _ is not rewritten and sees gojq's own builtins.

# What the syntax that indexes, or makes or walks objects, is rewritten to.
def _each: if _is_object then .[_keys[]] else .[] end;
def _at(key): _reject_string(key) | .[key];
def _sum(l; r): r as $r | l as $l | if _are_objects($l; $r) then _union($l; $r) else $l + $r end;
def _product(l; r): r as $r | l as $l | $l * $r | _merged_deeply($l; $r);
def _extend(l; r): l as $l | r as $r | _union($l; $r);
def _set(p; $v): [path(p)] as $ps | if _is_field($ps) then _put($ps[0]; $v) else . as $old | getpath($ps[]) = $v | _edited($old; $ps) end;
def _update(p; f): def generally($ps; g): . as $old | getpath($ps[]) |= g | _edited($old; $ps);
  [path(p)] as $ps | if _is_field($ps) | not then generally($ps; f) else
  [label $first | getpath($ps[0]) | f | ., break $first] as $new | if $new == [] then generally($ps; empty) else _put($ps[0]; $new[0]) end end;

# Builtins that keep the order of keys.
def _gojq_add: add;
def _gojq_flatten(depth): flatten(depth);
def _gojq_setpath(p; v): setpath(p; v);
def _gojq_delpaths(ps): delpaths(ps);
def keys_unsorted: if _is_object then _keys else keys end;
def env: $ENV;
def map(f): [.[] | f];
def map_values(f): .[] |= f;
def add: [.[]] as $terms | $terms | _gojq_add | _summed($terms);
def add(f): [f] | add;
def flatten($depth): if $depth < 0 then error("flatten depth must not be negative") else [.[]] | _gojq_flatten($depth) end;
def flatten: flatten(1e9);
def to_entries: [keys_unsorted[] as $key | {$key, value: .[$key]}];
def from_entries: map({(.key // .k // .name // .Name // .K // .Key | tostring): (if has("value") then .value else .v // .Value end)}) | add // {};
def with_entries(f): to_entries | map(f) | from_entries;
def setpath($p; $v): if _is_field([$p]) then _put($p; $v) else . as $old | _gojq_setpath($p; $v) | _edited($old; [$p]) end;
def delpaths($ps): . as $old | _gojq_delpaths($ps) | _edited($old; $ps);
def del(f): delpaths([path(f)]);
def pick(f): . as $whole | reduce path(f) as $p (null; setpath($p; $whole | getpath($p)));
def recurse(f): def r: ., (f | r); r;
def recurse: recurse(.[]?);
def recurse_down: recurse;
def paths: path(..) | select(length > 0);
def paths(f): path(.. | select(f)) | select(length > 0);
def leaf_paths: paths(scalars);
def walk(f): def w: if _is_object then map_values(w) elif type == "array" then map(w) end | f; w;
def tostream: def s($at): [path(.[]?)] as $ps | if $ps == [] then [$at, .] else ($ps[] as $p | getpath($p) | s($at + $p)), [$at + $ps[-1]] end; s([]);
def fromstream(f): foreach f as $e ([]; if .[1] then [] end | if $e | length == 2 then setpath([0] + $e[0]; $e[1]) end | .[1] = ($e[0] | length) + ($e | length) == 2; select(.[1])[0]);
def INDEX(rows; f): [rows | {(f | tostring): .}] | add // {};
def INDEX(f): INDEX(.[]; f);

# Regular expressions.
def _named: [.captures[] | select(.name) | {(.name): .string}] as $terms | $terms | add // {} | _summed($terms);
def _gaps($matches): . as $s | [0, ($matches[] | .offset, .offset + .length), length] as $at | [range(0; $at | length; 2) as $i | $s[$at[$i]:$at[$i + 1]]];
def test(re; flags): _test(re; flags);
def test($re): if $re | type == "array" then _test($re[0]; $re[1]) else _test($re; null) end;
def match(re; flags): _matches(re; flags)[];
def match($re): if $re | type == "array" then match($re[0]; $re[1]) else match($re; null) end;
def capture(re; flags): match(re; flags) | _named;
def capture(re): match(re) | _named;
def scan(re; flags): match(re; "g" + flags) | if .captures == [] then .string else [.captures[].string] end;
def scan(re): scan(re; null);
def split(re; flags): _gaps(_matches(re; "g" + flags));
def splits(re; flags): split(re; flags)[];
def splits(re): splits(re; null);
def sub(re; text; flags): _matches(re; flags) as $ms | _gaps($ms) as $gaps | [$ms[] | [_named | text]] as $texts | range($texts | map(length) | min // 1) as $n | [$gaps[0], (range($ms | length) | $texts[.][$n], $gaps[. + 1])] | add;
def sub(re; text): sub(re; text; null);
def gsub(re; text; flags): sub(re; text; "g" + flags);
def gsub(re; text): sub(re; text; "g");

# Conversions, which also write numbers as jq does.
def _gojq_join(separator): join(separator);
def _gojq_tonumber: tonumber;
def tojson: _tojson;
def fromjson: _fromjson;
def tostring: _tostring;
def tonumber: if type == "string" then trim end | _gojq_tonumber;
def join($separator): [.[]] | _spell_numbers | _gojq_join($separator);

# Builtins that forgive more in jq.
def _gojq_limit(n; f): limit(n; f);
def _gojq_reverse: reverse;
def ltrimstr($s): if type == "string" and ($s | type) == "string" and startswith($s) then .[$s | length:] end;
def rtrimstr($s): if type == "string" and ($s | type) == "string" and endswith($s) then .[:length - ($s | length)] end;
def limit($n; f): if $n < 0 then f else _gojq_limit($n; f) end;
def last(f): reduce f as $item (null; $item);
def reverse: if . == null then [] else _gojq_reverse end;
def scalars_or_empty: select(type != "array" and type != "object" or length == 0);

# Builtins that forgive less in jq.
def first: .[0];
def last: .[-1];
def nth($n): .[$n];

def input: _input;
def inputs: _inputs;
