"use strict";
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

linkToSite();
