"use strict";
for (const section of document.querySelectorAll(".filtered")) {
  const bar = section.querySelector(".filters");
  const choices = [...bar.querySelectorAll("select")];
  const items = [...section.querySelectorAll(".item")];
  const texts = items.map((item) => item.textContent.toLowerCase());
  const update = () => {
    const terms = bar.querySelector("input").value.toLowerCase().split(/\s+/);
    let shown = 0;
    items.forEach((item, index) => {
      const fits =
        choices.every((choice) => !choice.value || item.dataset[choice.dataset.key] === choice.value) &&
        terms.every((term) => texts[index].includes(term));
      item.hidden = !fits;
      shown += fits;
    });
    bar.querySelector("output").value = `${shown} of ${items.length}`;
  };
  bar.hidden = !items.length;
  bar.addEventListener("input", update);
  update();
}
