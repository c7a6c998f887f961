# Takes the office's state. Gives a status, the new state or null, and an answer.

def sorted: walk(if type == "object" then to_entries | sort_by(.key) | from_entries else . end);
def answer($status; $value): $status, null, ($value | sorted);
def refuse($status; $reason): answer($status; {error: $reason});
def no_field($field): "\(.Path) has no field \($field | tojson); it has \(.Blank | keys | join(", "))";

def kind:
	if type == "array" and all(type == "string") then "list of texts"
	else {string: "text", number: "number", boolean: "true or false"}[type] // "something else" end;

def holds($field; $wanted):
	if $field == "q" then
		([.. | scalars | tostring] | join(" ") | ascii_downcase) as $text | all($wanted | ascii_downcase | splits(" +"); inside($text))
	else .[$field] |
		if type == "array" then any(. == $wanted)
		elif type == "number" then . == (try ($wanted | tonumber) catch null)
		else tostring == $wanted end
	end;

def list:
	[$query | splits("\n") | select(. != "") | split("=") | [.[0], (.[1:] | join("="))]] as $filters
	| ([$filters[][0]] - (.Blank | keys) - ["q", "id"] | min) as $unknown
	| if $unknown then refuse(400; no_field($unknown))
	else [.Records[] | . as $record | select(all($filters[]; . as [$field, $wanted] | $record | holds($field; $wanted)))]
		| answer(200; {items: ., total: length}) end;

# with_fields passes on the body, if that holds only the collection's fields, each of its kind.
def with_fields($table; apply):
	[try ($body | fromjson) catch 0][0] as $given
	| if ($given | type) != "object" then refuse(400; "the body must be a JSON object")
	else ($given | del(.id)) as $fields
		| ([$fields | keys[] as $key | select(($table.Blank | has($key) | not) or (.[$key] | kind) != ($table.Blank[$key] | kind)) | $key][0]) as $bad
		| if $bad == null then $fields | apply
		elif $table.Blank | has($bad) then refuse(422; "\($bad | tojson) must be \($table.Blank[$bad] | kind)")
		else refuse(422; $table | no_field($bad)) end
	end;

def on_record($t; $id):
	. as $state | .Tables[$t] as $table | ($table.Records | map(.id == $id) | index(true)) as $i
	| if $i == null then refuse(404; "no record \($id) in \($table.Path)")
	elif $method == "GET" then answer(200; $table.Records[$i])
	elif $method == "PATCH" then with_fields($table; ($table.Records[$i] + . | sorted) as $record | 200, ($state | .Tables[$t].Records[$i] = $record), $record)
	elif $method == "DELETE" then 200, del(.Tables[$t].Records[$i]), {deleted: $id}
	else refuse(405; "a record of \($table.Path) takes GET, PATCH and DELETE") end;

def create($t):
	. as $state | .Tables[$t] as $table
	| with_fields($table; ($table.Blank + . + {id: "\($table.Prefix)-\($table.LastID + 1)"} | sorted) as $record
		| 201, ($state | .Tables[$t] |= (.LastID += 1 | .Records += [$record])), $record);

($path | rtrimstr("/")) as $path
| (.Tables | map(.Path as $own | $path + "/" | startswith($own + "/")) | index(true)) as $t
| if $path == "" then answer(200; .Index)
elif $t == null then refuse(404; "no collection at \($path); GET / lists them")
else .Tables[$t] as $table
	| if $table.ReadOnly and $method != "GET" then refuse(405; "\($table.Path) is read-only")
	elif $path != $table.Path then on_record($t; $path | ltrimstr($table.Path + "/"))
	elif $method == "GET" then $table | list
	elif $method == "POST" then create($t)
	else refuse(405; "\($table.Path) takes GET and POST") end
end
