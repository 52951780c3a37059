// Adds a text filter and a category filter to each long index. Without this it is a plain table.
(() => {
  "use strict";
  const SHORTEST = 10;
  const words = document.currentScript.dataset;

  const addFilters = (index) => {
    const table = index.matches("table") ? index : index.querySelector("table");
    const rows = table ? [...table.tBodies[0].rows] : [];
    if (rows.length < SHORTEST) return;
    // The category is the last column but one.
    const entries = rows.map((row) => ({
      row,
      text: row.textContent.toLowerCase(),
      category: row.cells[row.cells.length - 2].textContent.trim(),
    }));

    const text = Object.assign(document.createElement("input"), {
      type: "search",
      placeholder: words.filter,
      ariaLabel: words.filter,
    });
    const category = Object.assign(document.createElement("select"), { ariaLabel: words.category });
    category.add(new Option(words.all, ""));
    for (const name of [...new Set(entries.map((entry) => entry.category))].sort()) {
      category.add(new Option(name, name));
    }
    const count = document.createElement("output");

    const update = () => {
      const terms = text.value.toLowerCase().split(/\s+/);
      let shown = 0;
      for (const entry of entries) {
        const fits =
          terms.every((term) => entry.text.includes(term)) &&
          (!category.value || entry.category === category.value);
        entry.row.hidden = !fits;
        shown += fits;
      }
      count.value = `${shown} / ${entries.length}`;
    };

    const bar = Object.assign(document.createElement("div"), { className: "copyfrom-filter" });
    bar.append(text, category, count);
    bar.addEventListener("input", update);
    (table.closest(".copyfrom-table") ?? table).before(bar);
    update();
  };

  // Some themes copy a table's classes to a wrapper around it.
  for (const index of document.querySelectorAll(".copyfrom-index")) {
    if (!index.parentElement.closest(".copyfrom-index")) addFilters(index);
  }
})();
