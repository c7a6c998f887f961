# The rules of qa.go and the BM25 of package search, for an exported task. The generated corpus is all ASCII.

def words: [ascii_downcase | explode | map(if . >= 97 and . <= 122 or . >= 48 and . <= 57 then . else 32 end) | implode | split(" ")[]
	| select(. != "") | if length > 3 and (endswith("ss") | not) then rtrimstr("s") else . end];

def scores($query): map(words) as $texts | ($texts | map(length) | add / length) as $mean
	| [($query | words | unique[]) as $word | $texts | map(indices([$word]) | length)
		| (map(select(. > 0)) | length) as $having | {counts: ., rarity: (1 + (length - $having + 0.5) / ($having + 0.5) | log)}] as $asked
	| [$texts | keys[] as $i | (1.2 * (0.25 + 0.75 * (.[$i] | length) / $mean)) as $norm
		| [0, ($asked[] | .rarity * .counts[$i] * 2.2 / (.counts[$i] + $norm))] | add * 1e9 | round];

def search($query): . as $passages | scores($query) | to_entries | map(select(.value > 0)) | sort_by(-.value, .key)[:3]
	| to_entries | map("[\(.key + 1)] \($passages[.value.key] | sub("\n"; ": "))")
	| if . == [] then "No passage matches." else join("\n") end;

def normalise: [ascii_downcase | gsub("[!-/:-@\\[-`{-~]"; "") | split(" ")[] | select(. != "" and . != "a" and . != "an" and . != "the")];
def over: .Given != null;
def won: if over then (.Given | normalise) as $given | any(.Answers[]; normalise == $given) else false end;

def act($command):
	if $command | startswith("search ") then .Said = (.Passages | search($command | ltrimstr("search ")))
	elif $command | startswith("answer ") then .Given = ($command | ltrimstr("answer ")) | .Said = "Your answer is recorded."
	else .Said = "Use search \"QUERY\" or answer \"TEXT\"." end;
