// One filter for all the lists. The view is kept in the address, for Back, reload and sharing.
"use strict";
const MOST_OPENED = 20;
const main = document.querySelector("main");
const form = main.querySelector(".filters");
const { q: text, causes } = form.elements;
const choices = [...form.querySelectorAll("select")];
const items = [...main.querySelectorAll(".item")];
const folds = [...main.querySelectorAll("details")];
const openAtFirst = new Set(folds.filter((fold) => fold.open));
const addresses = new Map(Object.entries(JSON.parse(document.querySelector("#addresses").text)));
/** By id, whether the reader has opened or closed each finding or group. */
const toggled = new Map();
let texts;

/** Without our advice, whose names are not what the item is about. */
const textOf = (item) => {
  const { page, kind } = item.dataset;
  const reason = item.closest(".group")?.querySelector(":scope > summary .reason");
  const own = [reason, ...item.childNodes].filter((part) => part?.className !== "fix");
  const said = own.map((part) => part?.textContent).join(" ").replace(/Did you mean [^?\n]*\?/g, "");
  return [page, addresses.get(page), kind && `[copyfrom.${kind}]`, said].join(" ").toLowerCase();
};

/** The page that a pasted address leads to, wherever the site is published. */
const pageAt = (term) => {
  if (!/^\/|:\/\//.test(term)) return undefined;
  const plain = (address) => address.toLowerCase().replace(/\?[^#]*/, "").replace(/\/index\.html$/, "/");
  const ends = [term, term.split("#")[0]].map(plain);
  return [...addresses]
    .map(([page, address]) => ({ page, end: plain(`/${address}`) }))
    .filter(({ end }) => ends.some((each) => each.endsWith(end)))
    .sort((a, b) => b.end.length - a.end.length)[0]?.page;
};

/** The page of exactly this name, if other pages' names begin with it. A word may be in any text. */
const pageNamed = (term) => {
  const pages = [...addresses.keys()].filter((page) => page.toLowerCase().startsWith(term));
  const equal = pages.filter((page) => page.toLowerCase() === term);
  return pages.length > 1 ? (equal.find((page) => text.value.includes(page)) ?? equal[0]) : undefined;
};

const apply = () => {
  const terms = text.value.toLowerCase().split(/\s+/).filter(Boolean);
  if (terms.length) texts ??= new Map(items.map((item) => [item, textOf(item)]));
  const tests = [
    ...choices.filter(({ value }) => value).map(({ name, value }) => (item) => item.dataset[name] === value),
    ...terms.map((term) => {
      const page = pageAt(term) ?? pageNamed(term);
      return (item) => (page ? item.dataset.page === page : texts.get(item).includes(term));
    }),
  ];
  const isNarrowed = tests.length > 0;
  for (const item of items) item.hidden = !tests.every((test) => test(item));
  const shown = items.filter((item) => !item.hidden);

  const opened = terms.length
    ? new Set(shown.filter((item) => item.matches("details")).slice(0, MOST_OPENED))
    : openAtFirst;
  for (const fold of folds) {
    const isGroup = fold.matches(".group");
    const isOpen = isGroup ? !causes.checked && (isNarrowed || openAtFirst.has(fold)) : opened.has(fold);
    fold.open = toggled.get(fold.id) ?? isOpen;
  }
  for (const count of main.querySelectorAll(".count")) {
    const holder = count.closest(".group, section");
    const [some, all] = [".item:not([hidden])", ".item"].map((each) => holder.querySelectorAll(each).length);
    count.textContent = some < all ? `${some} of ${all}` : all;
    holder.classList.toggle("unmatched", isNarrowed && !some);
  }
  main.classList.toggle("narrowed", isNarrowed);
  form.querySelector("output").value = isNarrowed ? `${shown.length || "Nothing"} found` : "";
};

const load = () => {
  const query = new URLSearchParams(location.search);
  for (const control of [text, ...choices]) {
    control.value = query.get(control.name) ?? "";
    if (control.selectedIndex < 0) control.value = ""; // The address is of an earlier build.
  }
  causes.checked = query.has("causes");
  toggled.clear();
  for (const name of ["open", "closed"]) {
    for (const id of query.getAll(name)) toggled.set(id, name === "open");
  }
  apply();
};

/** Other keys of the query are kept, since a host of artifacts may need them. */
const save = (hash) => {
  const address = Object.assign(new URL(location), { hash });
  const query = address.searchParams;
  for (const name of ["open", "closed", "causes"]) query.delete(name);
  for (const { name, value } of [text, ...choices]) value ? query.set(name, value) : query.delete(name);
  if (causes.checked) query.set("causes", 1);
  for (const [id, isOpen] of toggled) query.append(isOpen ? "open" : "closed", id);
  history.replaceState(null, "", address);
};

const update = () => {
  const wasScrolled = main.getBoundingClientRect().top < 0;
  toggled.clear();
  apply();
  if (wasScrolled) main.scrollIntoView();
  save("findings");
};

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  if (target === text) causes.checked = false; // Showing only causes would hide the matches.
  update();
});
main.addEventListener("click", ({ target }) => {
  if (target.dataset.sets) {
    form.elements[target.dataset.sets].value = target.value;
    update();
  } else if (target.matches(".clear")) {
    for (const control of [text, ...choices]) control.value = "";
    update();
    text.focus({ preventScroll: true });
  } else if (target.closest("summary") && !target.closest("a[href]")) {
    const { id, open } = target.closest("details"); // The browser has yet to toggle the element.
    toggled.set(id, !open);
    save(open ? "findings" : id);
  }
});
// Keep the target of a link clear of the filters, however many lines they take.
const leaveRoom = () => main.style.setProperty("--filters", `${form.offsetHeight}px`);
new ResizeObserver(leaveRoom).observe(form);
addEventListener("popstate", load);
form.hidden = !items.length;
load();
leaveRoom();
