# Follows a world's rules. A POST is a command, and any other request asks whether the task is done.

"200 text/plain",
if $method != "POST" then null, (.World | won)
elif .Left == 0 or (.World | over) then null, .Ended
else .Left -= 1 | .World |= act([$body[:4096] | scan("\\S+")] | join(" ")) | ., .World.Said
end
