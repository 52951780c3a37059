// Gives a page one filter over all its indexes. Without this script they are plain tables.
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

  // What the filter can hide: a table, its wrappers, and its section.
  const block = (table) => table.closest(".copyfrom-table") ?? table;
  let first = block(tables[0]);
  while (!first.parentElement.contains(tables.at(-1))) first = first.parentElement;
  const holders = new Map();
  for (const table of tables) {
    for (let part = table; part !== first.parentElement; part = part.parentElement) {
      // A section that shows more than indexes keeps its place.
      if (part.querySelector(".copyfrom-mapping, .copyfrom-finding:not(tr *)")) break;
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
  // The filter is kept in the address, for Back, reload and sharing.
  const controls = Object.entries({ filter: text, category });
  const load = () => {
    const query = new URLSearchParams(location.search);
    for (const [name, control] of controls) control.value = query.get(name) ?? "";
    if (category.selectedIndex < 0) category.value = "";
    apply();
  };
  const update = () => {
    apply();
    const address = new URL(location);
    const query = address.searchParams;
    for (const [name, { value }] of controls) value ? query.set(name, value) : query.delete(name);
    history.replaceState(history.state, "", address);
  };

  // The filter starts right under the title, however long the text before the first table.
  const bar = make("div", { className: "copyfrom-filter", role: "search" });
  const slot = make("div", { className: "copyfrom-filter-slot" });
  bar.append(text, category, count);
  slot.append(bar);
  const title = first.closest("section:has(> h1)")?.querySelector("h1");
  title && !first.contains(title) ? title.after(slot) : first.before(slot);

  const colourOf = (part) => {
    const colour = part ? getComputedStyle(part).backgroundColor : "Canvas";
    return colour === "rgba(0, 0, 0, 0)" ? colourOf(part.parentElement) : colour;
  };
  /** Keep the filter in sight, below a theme's own header. Sticky fails in a theme that clips its page. */
  const follow = () => {
    const { top, left, width } = slot.getBoundingClientRect();
    const isHeader = (each) =>
      each !== bar &&
      each.offsetHeight < innerHeight / 2 &&
      /fixed|sticky/.test(getComputedStyle(each).position);
    const header = document.elementsFromPoint(left + width / 2, 1).find(isHeader);
    const edge = header?.getBoundingClientRect().bottom ?? 0;
    slot.style.height = `${bar.offsetHeight}px`;
    slot.parentElement.style.setProperty("--copyfrom-covered", `${edge + bar.offsetHeight}px`);
    const place = `top: ${edge}px; left: ${left}px; width: ${width}px`;
    bar.style = top < edge ? `position: fixed; ${place}; background: ${colourOf(slot)}` : "";
  };
  /** The first match may lie far below the filter, or above where the reader has scrolled to. */
  const showMatch = () => {
    const { top } = (entries.find(({ row }) => !row.hidden)?.row ?? slot).getBoundingClientRect();
    if (top < bar.getBoundingClientRect().top || top > innerHeight * 0.8) {
      scrollBy({ top: top - innerHeight / 3, behavior: "instant" });
    }
  };
  bar.addEventListener("input", () => {
    update();
    showMatch();
    follow(); // At once, or the browser would scroll back to the caret.
  });
  for (const event of ["scroll", "resize"]) addEventListener(event, follow);
  addEventListener("popstate", load);
  load();
  // After Back or reload the browser knows where the reader was.
  const isShared = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (isShared && !location.hash && (text.value || category.value)) showMatch();
  follow();

  // A link to a section that the filter has hidden must still get there. A second click on one
  // link changes no address, so the click is what tells.
  addEventListener("click", ({ target }) => {
    const link = target.closest("a[href*='#']");
    if (link?.pathname !== location.pathname) return;
    const goal = document.getElementById(decodeURIComponent(link.hash.slice(1)));
    if (!goal?.closest(".copyfrom-unmatched")) return;
    text.value = category.value = "";
    update();
  }, { capture: true });

  // Let a long name wrap after a dot, before it has to break anywhere else.
  for (const table of tables) {
    for (const name of table.querySelectorAll("code .pre")) {
      const parts = name.textContent.split(/(?<=[._])(?=[^._])/);
      if (parts.length > 1) name.replaceChildren(...parts.flatMap((part) => [part, make("wbr")]));
    }
  }
})();
