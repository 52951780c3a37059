// Gives a page one search over all its indexes. Without this they are plain tables.
(() => {
  "use strict";
  const SHORTEST = 10;
  const words = document.currentScript.dataset;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const plain = (text) => text.normalize("NFKC").toLowerCase();

  const tables = [...document.querySelectorAll("table.copyfrom-index, .copyfrom-index table")];
  const entries = tables.flatMap((table) =>
    [...table.tBodies[0].rows].map((row) => {
      // A row that the page has written itself has its category in the last column but one.
      const cell = row.querySelector(".copyfrom-category") ?? row.cells[row.cells.length - 2];
      return { table, row, text: plain(row.textContent), category: cell?.textContent.trim() };
    }),
  );
  if (entries.length < SHORTEST) return;

  // The search goes above everything that it can hide: a table, its wrappers, and its section.
  const block = (table) => table.closest(".copyfrom-table") ?? table;
  let first = block(tables[0]);
  while (!first.parentElement.contains(tables.at(-1))) first = first.parentElement;
  const holders = new Map();
  for (const table of tables) {
    for (let part = table; part !== first.parentElement; part = part.parentElement) {
      // A section that shows more than indexes keeps its place.
      if (part.querySelector(".copyfrom-mapping, .copyfrom-finding")) break;
      holders.set(part, [...(holders.get(part) ?? []), table]);
    }
  }

  const text = make("input", {
    type: "search",
    placeholder: words.filter,
    ariaLabel: words.filter,
    autocomplete: "off",
  });
  const category = make("select", { ariaLabel: words.category, autocomplete: "off" });
  category.add(new Option(words.all, ""));
  for (const name of [...new Set(entries.map((entry) => entry.category))].sort()) {
    if (name) category.add(new Option(name, name));
  }
  const count = make("output");

  const apply = () => {
    const terms = plain(text.value).split(/\s+/).filter(Boolean);
    const matching = new Set();
    let shown = 0;
    for (const entry of entries) {
      const fits =
        terms.every((term) => entry.text.includes(term)) &&
        (!category.value || entry.category === category.value);
      entry.row.hidden = !fits;
      if (fits) matching.add(entry.table);
      shown += fits;
    }
    for (const [part, own] of holders) {
      part.classList.toggle("copyfrom-unmatched", !own.some((table) => matching.has(table)));
    }
    count.value = `${shown} / ${entries.length}`;
  };
  const update = () => {
    apply();
    // A browser would bring the values back after Back, but tell no script that it has.
    history.replaceState({ ...history.state, copyfrom: [text.value, category.value] }, "");
  };

  const bar = make("div", { className: "copyfrom-filter", role: "search" });
  bar.append(text, category, count);
  bar.addEventListener("input", update);
  first.before(bar);
  [text.value, category.value] = history.state?.copyfrom ?? ["", ""];
  apply();
  addEventListener("pageshow", apply);
  // A link to a section that the search has hidden must still get there.
  addEventListener("hashchange", () => {
    const target = document.querySelector(".copyfrom-unmatched:target, .copyfrom-unmatched :target");
    if (!target) return;
    text.value = category.value = "";
    update();
    target.scrollIntoView();
  });

  // Let a long name wrap after a dot, before it has to break anywhere else.
  for (const table of tables) {
    for (const name of table.querySelectorAll("code .pre")) {
      const parts = name.textContent.split(/(?<=[._])(?=[^._])/);
      if (parts.length > 1) name.replaceChildren(...parts.flatMap((part) => [part, make("wbr")]));
    }
  }
})();
