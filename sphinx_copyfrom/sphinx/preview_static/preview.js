// Written at the end of each build, so that every page counts the findings without being rewritten.
(() => {
  "use strict";
  const { site, pages } = FOUND;
  const { dataset: { bar }, src } = document.currentScript;
  if (bar) {
    const main = document.querySelector("[role=main], main, article") ?? document.body;
    main.insertAdjacentHTML("afterbegin", bar);
  }
  for (const line of document.querySelectorAll(".copyfrom-preview p[hidden]")) {
    const { page } = line.dataset;
    if (page && Object.hasOwn(pages, page)) {
      const [count, address] = pages[page];
      const href = new URL(`index.html?q=${encodeURIComponent(`/${address}`)}#findings`, src);
      line.append(Object.assign(document.createElement("a"), { href, textContent: count }));
    } else {
      line.append(page ? "0" : site);
    }
    line.hidden = false;
  }
})();
