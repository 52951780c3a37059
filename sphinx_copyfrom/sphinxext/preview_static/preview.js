// Written at the end of each build, so that every page shows the totals without being rewritten.
(() => {
  "use strict";
  const { bar } = document.currentScript.dataset;
  if (bar) {
    const main = document.querySelector("[role=main], main, article") ?? document.body;
    main.insertAdjacentHTML("afterbegin", bar);
  }
  for (const place of document.querySelectorAll(".copyfrom-totals")) place.textContent = TOTALS;
})();
