// One trial, drawn. A string only ever becomes a text node.

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const mostMarks = 200; // in one text
const foldedLength = 1500; // of a tool's result that starts folded, unless it has a match

function marked(text, pattern) {
  const parts = document.createDocumentFragment();
  let from = 0;
  for (const match of pattern ? text.matchAll(pattern) : []) {
    if (parts.childElementCount === mostMarks) break;
    parts.append(text.slice(from, match.index), element("mark", "", match[0]));
    from = match.index + match[0].length;
  }
  parts.append(text.slice(from));
  return parts;
}

function drawMessage(message, turn, show) {
  const heading = message.role === "assistant" ? `assistant, turn ${turn}` : message.role;
  const drawn = element("details", "message", element("summary", "", heading, message.cutOff ? ", cut off at the limit of tokens" : ""));
  drawn.classList.toggle("assistant", message.role === "assistant");
  if (message.reasoning) drawn.append(element("pre", "reasoning", show(message.reasoning)));
  if (message.content) drawn.append(element("pre", "", show(message.content)));
  for (const [name, input] of message.calls ?? []) drawn.append(element("pre", "call", element("b", "", show(name)), show(input)));
  const skippable = message.role === "tool" && drawn.textContent.length > foldedLength && !drawn.querySelector("mark");
  drawn.open = message.role !== "system" && !skippable;
  return drawn;
}

function drawTrial(data, row, trial, terms) {
  const pane = element("article", "", element("h3", "", data.rows[row]));
  pane.tabIndex = 0;
  if (!trial) {
    pane.append(element("p", "", "This trial has not been run."));
    return pane;
  }
  const pattern = terms.length ? new RegExp(terms.join("|"), "gi") : null;
  const show = (text) => marked(data.texts[text], pattern);
  pane.append(element("p", "", element("b", trial.status, trial.status), " · ", show(trial.summary)));
  if (trial.detail) pane.append(element("p", "", show(trial.detail)));
  for (const { name, category, turn } of trial.skills) {
    pane.append(element("span", `skill ${category} ${turn ? "" : "unread"}`, show(name), ` · ${category}, ${turn ? `turn ${turn}` : "not read"}`));
  }
  let turn = 0;
  for (const message of trial.messages) pane.append(drawMessage(message, message.role === "assistant" ? ++turn : turn, show));
  return pane;
}
