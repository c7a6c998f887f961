# The rules of rules.go, for an exported task. .Here is the index of the agent's place, or null.

def among($list): . as $item | any($list[]?; . == $item);
def here: if .Here then .Places[.Here] else null end;
def things_at($at): .Things | to_entries[] | select(.value.At == $at) | .value + {Index: .key};
def list($at): [things_at($at).Name] | if . == [] then "nothing" else join(", ") end;
def contents: here as $here
	| if $here.Shut then "It is shut." else "\(if $here.Door then "Inside" else "On" end) it you find \(list($here.Name))." end;
def describe: "The \(.Name) \(.States + [] - ["used"] | if . == [] then "looks ordinary" else "is " + join(" and ") end).";
def gain($t; $state): if $state | among($t.States) then . else .Things[$t.Index].States += [$state] end;
def lose($t; $state): .Things[$t.Index].States |= . + [] - [$state];

def count($at; $kind; $state): [things_at($at) | select(.Kind == $kind) | .States as $states | select($state == "" or ($state | among($states)))] | length;
def won: . as $room | .Goal as $goal
	| if $goal.Lamp != "" then count("hand"; $goal.Kind; "") > 0 and count(here.Name; $goal.Lamp; "used") > 0
	else any(.Places[]; . as $at | $at.Kind == $goal.Target and ($room | count($at.Name; $goal.Kind; $goal.State)) >= $goal.Count) end;
def over: won;

# Each of these gives the state after $command if that is one of its own and can be done, and otherwise nothing.
def anywhere($command):
	(select($command == "look") | .Said = if here then "You are at the \(here.Name)."
		else "You stand in the middle of a room. Around you are: \([.Places[].Name] | join(", "))." end),
	(select($command == "inventory") | .Said = "You hold \(list("hand"))."),
	(.Here = (.Places | to_entries[] | select($command == "go to \(.value.Name)") | .key) | .Said = "You walk to the \(here.Name). \(contents)");

def furniture($command; $here):
	(select($command == "examine \($here.Name)") | .Said = contents),
	(select($command == "open \($here.Name)" and $here.Shut) | .Places[.Here].Shut = false | .Said = "You pull the \($here.Name) open. \(contents)"),
	(select($command == "close \($here.Name)" and $here.Door and ($here.Shut | not)) | .Places[.Here].Shut = true | .Said = "You shut the \($here.Name).");

def nearby($command; $here; $t; $held):
	(select($command == "examine \($t.Name)" and ($here.Shut | not)) | .Said = ($t | describe)),
	(select($command == "take \($t.Name) from \($here.Name)" and ($here.Shut | not) and ("take" | among($t.Verbs)) and $held == null)
		| .Things[$t.Index].At = "hand" | .Said = "You take the \($t.Name) from the \($here.Name)."),
	(select($command == "use \($t.Name)" and ("use" | among($t.Verbs))) | gain($t; "used")
		| if "on" | among($t.States) then lose($t; "on") | .Said = "You switch the \($t.Name) off."
		else gain($t; "on") | .Said = "You switch the \($t.Name) on." end),
	(select($command == "slice \($t.Name) with \($held.Name)" and ("slice" | among($t.Verbs)) and $held.Kind == .Blade)
		| gain($t; "sliced") | .Said = "You cut the \($t.Name) into slices.");

def held($command; $here; $t):
	(select($command == "examine \($t.Name)") | .Said = ($t | describe)),
	(select($command == "move \($t.Name) to \($here.Name)" and ($here.Shut | not) and ($here.Kind | among($t.Fits)))
		| .Things[$t.Index].At = $here.Name | .Said = "You leave the \($t.Name) at the \($here.Name)."),
	((.Treatments | keys[]) as $verb | .Treatments[$verb] as $how
		| select($command == "\($verb) \($t.Name) with \($here.Name)" and $how.Appliance == $here.Kind and ($verb | among($t.Verbs)))
		| lose($t; $how.Undoes) | gain($t; $how.State) | .Said = "The \($t.Name) is now \($how.State).");

def act($command): ($command | ascii_downcase) as $command | here as $here | [things_at("hand")][0] as $held
	| [anywhere($command), (select($here) | furniture($command; $here), nearby($command; $here; things_at($here.Name); $held), held($command; $here; $held // empty))][0] as $after
	| if $after then $after | if won then .Said += " The task is done." else . end else .Said = "That has no effect." end;
