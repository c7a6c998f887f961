// The viewer's filters and list. The address holds their state, so that a link leads to one pair of trials.

const pairsAtOnce = 50;
const glyphs = { passed: "✓", failed: "✗", error: "!" };
const addressPrefix = "#transcripts?";

class Viewer {
  filters = ["left", "right", "outcome", "search"].map(byId);

  constructor(data) {
    this.data = data;
    const [left, right, outcome] = this.filters;
    for (const menu of [left, right]) menu.append(...data.rows.map((name, row) => new Option(name, row)));
    right.append(new Option("Nothing", ""));
    right.selectedIndex = data.right;
    outcome.append(...Object.keys(outcomes).map((name) => new Option(name)));
    for (const filter of this.filters) {
      filter.addEventListener("input", () => this.filter());
      filter.addEventListener("change", () => this.remember());
    }
    addEventListener("hashchange", () => this.recall());
    this.filter();
    this.recall();
  }

  remember() {
    const state = [...this.filters.map((filter) => [filter.id, filter.value]), ["trial", this.chosen ?? ""]];
    history.replaceState(null, "", addressPrefix + new URLSearchParams(state));
  }

  recall() {
    if (!location.hash.startsWith(addressPrefix)) return;
    const state = new URLSearchParams(location.hash.slice(addressPrefix.length));
    for (const filter of this.filters) {
      filter.value = state.get(filter.id) ?? filter.value;
      if (filter.selectedIndex === -1) filter.selectedIndex = 0;
    }
    this.chosen = state.get("trial");
    this.filter();
    byId("transcripts").scrollIntoView();
  }

  filter() {
    const [left, right, outcome, query] = this.filters.map((filter) => filter.value);
    this.rows = (right === "" ? [left] : [left, right]).map(Number);
    this.terms = termsOf(query);
    const pairs = pairUp(this.data, this.rows);
    this.found = search(this.data, pairs, outcome, this.terms);
    byId("count").textContent = `${this.found.length} of ${pairs.length} trials`;
    byId("pairs").replaceChildren();
    const pair = this.found.find(({ name }) => name === this.chosen) ?? this.found[0];
    this.chosen = pair?.name;
    this.list(0);
    this.show(pair);
  }

  list(from) {
    const to = from + pairsAtOnce;
    byId("pairs").append(...this.found.slice(from, to).map((pair) => this.entry(pair)));
    if (to >= this.found.length) return;
    const more = element("button", "more", element("span", "", "Show more"));
    more.addEventListener("click", () => {
      more.remove();
      this.list(to);
    });
    byId("pairs").append(more);
  }

  entry(pair) {
    const statuses = pair.trials.map((trial) => {
      const glyph = element("b", trial?.status ?? "absent", glyphs[trial?.status] ?? "–");
      glyph.title = trial?.status ?? "not run";
      return glyph;
    });
    const button = element("button", "", element("span", "", pair.name), ...statuses);
    if (pair.name === this.chosen) button.ariaCurrent = "true";
    button.addEventListener("click", () => {
      for (const other of byId("pairs").children) other.ariaCurrent = other === button ? "true" : null;
      this.chosen = pair.name;
      this.show(pair);
      this.remember();
    });
    return button;
  }

  show(pair) {
    const panes = pair?.trials.map((trial, side) => drawTrial(this.data, this.rows[side], trial, this.terms));
    byId("panes").replaceChildren(...(panes ?? [element("article", "", element("p", "", "No trial matches."))]));
    for (const pane of panes ?? []) {
      const mark = pane.querySelector("[open] mark");
      const below = mark ? mark.getBoundingClientRect().bottom - pane.getBoundingClientRect().bottom : 0;
      if (below > 0) pane.scrollTop = below + pane.clientHeight / 2;
    }
  }
}

if (byId("trials")) {
  byId("count").textContent = "Loading…";
  unpack(byId("trials").value)
    .then((data) => new Viewer(data))
    .catch((error) => (byId("count").textContent = `The transcripts could not be read: ${error.message}`));
}
