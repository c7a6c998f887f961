# Takes the office's state, and $want for each collection. Gives the paths of those that differ.

def trimmed: sub("^\\s+"; "") | sub("\\s+$"; "");

def fits($want):
	if ($want | type) == "object" then (tostring | ascii_downcase) as $text | all($want.mentions[]?; ascii_downcase | inside($text))
	elif type == "array" then unique == ($want | unique)
	elif type == "number" then (. - $want | fabs) < 1e-6
	elif type == "string" then . == $want or trimmed == ($want | trimmed)
	else . == $want end;

def matches($want):
	. as $got | . == $want or (. != null and $want != null and all($want | keys[] | select(. != "id"); . as $field | $got[$field] | fits($want[$field])));

# New records may have any ids and come in any order.
def paired($want):
	. as $got | length == ($want | length) and (length == 0 or any(keys[]; . as $i | ($got[$i] | matches($want[0])) and ($got | del(.[$i]) | paired($want[1:]))));

.Tables[] | $want[.Path] as $want | (.Records | map({(.id): .}) | add) as $got
| select((all($want.old | to_entries[]; .value as $record | $got[.key] | matches($record))
	and ([.Records[] | select(.id | in($want.old) | not)] | paired($want.made))) | not)
| .Path
