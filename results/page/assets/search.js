// The viewer's data, as viewer.go packs it, and the search of it.

async function unpack(base64) {
  const binary = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// A pair is the left row's trial and the right row's, of one task and repeat. Either may be missing.
function pairUp(data, rows) {
  const pairs = new Map();
  for (const trial of data.trials) {
    rows.forEach((row, side) => {
      if (trial.row !== row) return;
      if (!pairs.has(trial.name)) pairs.set(trial.name, { name: data.texts[trial.name], trials: rows.map(() => null) });
      pairs.get(trial.name).trials[side] = trial;
    });
  }
  return [...pairs.values()];
}

const passed = (trial) => trial?.status === "passed";
const failed = (trial) => trial?.status === "failed";
const hasRead = (trial, category) => trial.skills.some((skill) => skill.turn && skill.category === category);

const outcomes = {
  "All trials": () => true,
  "Only the left passed": ([left, right]) => passed(left) && failed(right),
  "Only the right passed": ([left, right]) => failed(left) && passed(right),
  "Any passed": (trials) => trials.some(passed),
  "Any failed": (trials) => trials.some(failed),
  "Any error": (trials) => trials.some((trial) => trial?.status === "error"),
  "Any read a misleading skill": (trials) => trials.some((trial) => trial && hasRead(trial, "misleading")),
  "Any did not read the oracle": (trials) => trials.some((trial) => trial && !hasRead(trial, "oracle")),
};

// termsOf gives the source of a regular expression for each word or quoted phrase.
function termsOf(query) {
  return [...query.matchAll(/"([^"]+)"|\S+/g)].map((match) => (match[1] ?? match[0]).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
}

// The system prompt names every skill on offer, so a search of it would find trials that never touched them.
function textsOfMessage({ role, content = 0, reasoning = 0, calls = [] }) {
  return role === "system" ? [] : [content, reasoning, ...calls.flat()];
}

function textsOfTrial(trial) {
  trial.texts ??= [trial.name, trial.summary, trial.detail ?? 0, ...trial.skills.map((skill) => skill.name), ...trial.messages.flatMap(textsOfMessage)];
  return trial.texts;
}

// finder tests a text at most once, however many trials have it.
function finder(data, term) {
  const pattern = new RegExp(term, "i");
  const known = [];
  return (text) => (known[text] ??= pattern.test(data.texts[text]));
}

function search(data, pairs, outcome, terms) {
  const finders = terms.map((term) => finder(data, term));
  const matches = (trial) => trial && finders.every((finds) => textsOfTrial(trial).some(finds));
  return pairs.filter((pair) => outcomes[outcome](pair.trials) && pair.trials.some(matches));
}
