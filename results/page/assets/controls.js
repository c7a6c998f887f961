// Sorting, menus, saving a plot, and the theme.

const byId = (id) => document.getElementById(id);

// Figures sort from the highest and names from the first. A missing figure is last either way.
function sortBy(head) {
  const isText = head.classList.contains("label");
  const descending = head.ariaSort ? head.ariaSort === "ascending" : !isText;
  for (const other of head.parentElement.children) other.ariaSort = null;
  head.ariaSort = descending ? "descending" : "ascending";

  const sign = descending ? -1 : 1;
  const compare = (a, b) => {
    if (isText) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    const [x, y] = [a.dataset.value, b.dataset.value];
    return x && y ? sign * (x - y) : !x - !y;
  };
  const body = head.closest("table").tBodies[0];
  body.append(...[...body.rows].sort((a, b) => compare(a.cells[head.cellIndex], b.cells[head.cellIndex])));
}

function savePlot(button) {
  const svg = new XMLSerializer().serializeToString(button.previousElementSibling);
  const link = document.createElement("a");
  link.href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
  link.download = `${button.dataset.name}.svg`;
  link.click();
}

for (const head of document.querySelectorAll("th")) head.addEventListener("click", () => sortBy(head));
for (const button of document.querySelectorAll("figure button")) button.addEventListener("click", () => savePlot(button));

for (const menu of document.querySelectorAll(".picker select")) {
  const sheets = menu.closest("section").querySelectorAll(".sheet");
  const show = () => sheets.forEach((sheet, i) => (sheet.hidden = i !== menu.selectedIndex));
  menu.addEventListener("change", show);
  addEventListener("pageshow", show); // a browser may restore the menu's choice
}

byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
