// Written at the end of each build, so that every page counts the findings without being rewritten.
(() => {
  "use strict";
  const { bar } = document.currentScript.dataset;
  if (bar) {
    const main = document.querySelector("[role=main], main, article") ?? document.body;
    main.insertAdjacentHTML("afterbegin", bar);
  }
  for (const place of document.querySelectorAll(".copyfrom-totals")) {
    place.append(place.textContent ? "; " : "", FOUND);
  }
})();
