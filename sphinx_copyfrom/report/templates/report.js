"use strict";
const addFilters = (section) => {
  const results = section.querySelector(".results");
  const bar = results.querySelector(".filters");
  const [text, ...choices] = bar.querySelectorAll("input, select");
  const items = [...results.querySelectorAll(".item")];
  const groups = [...results.querySelectorAll(".group")];
  let texts;

  const apply = () => {
    const terms = text.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = choices.filter((choice) => choice.value);
    if (terms.length) texts ??= items.map((item) => item.textContent.toLowerCase());
    let shown = 0;
    items.forEach((item, index) => {
      const fits =
        chosen.every((choice) => item.dataset[choice.dataset.key] === choice.value) &&
        terms.every((term) => texts[index].includes(term));
      item.hidden = !fits;
      shown += fits;
    });
    for (const group of groups) {
      const count = group.querySelectorAll(".item:not([hidden])").length;
      group.querySelector(".count").textContent = count;
      group.hidden = !count;
    }
    results.classList.toggle("narrowed", terms.length + chosen.length > 0);
    bar.querySelector("output").value = `${shown} of ${items.length}`;
  };

  const update = () => {
    const wasScrolled = results.getBoundingClientRect().top < 0;
    apply();
    if (wasScrolled) results.scrollIntoView();
    // A browser would bring the values back after Back, but tell no script that it has.
    const values = [text, ...choices].map((control) => control.value);
    history.replaceState({ ...history.state, [section.id]: values }, "");
  };

  history.state?.[section.id]?.forEach((value, index) => {
    const control = [text, ...choices][index];
    if (control) control.value = value;
  });
  bar.hidden = !items.length;
  bar.addEventListener("input", update);
  for (const button of section.querySelectorAll("button[data-sets]")) {
    button.addEventListener("click", () => {
      choices.find((choice) => choice.dataset.key === button.dataset.sets).value = button.value;
      update();
      results.scrollIntoView();
    });
  }
  bar.querySelector(".fold")?.addEventListener("click", ({ target }) => {
    const open = !target.classList.toggle("folded");
    target.textContent = open ? "Causes only" : "All findings";
    for (const group of groups) group.open = open;
    update();
  });
  apply();
  addEventListener("pageshow", apply);
};

// A report that was copied away from its site shows names in place of links that would be dead.
const linkToSite = async () => {
  const links = document.querySelectorAll("a[data-href]");
  if (!links.length) return;
  const plain = (address) => decodeURIComponent(new URL(address).pathname).toLowerCase();
  const isBeside =
    location.protocol === "file:"
      ? plain(location.href) === plain(document.body.dataset.onlyAt)
      : await fetch(links[0].dataset.href, { method: "HEAD" }).then(
          (response) => response.ok,
          () => false,
        );
  if (isBeside) for (const link of links) link.href = link.dataset.href;
};

document.querySelectorAll(".filtered").forEach(addFilters);
linkToSite();
