"use strict";

const $ = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

const findings = all(".finding");
const search = $("#search");
const relation = $("#relation");
let matches = findings;
let limit = 25; // so that the charts below the list stay within reach
let current = null;

// Filtering

const texts = new Map();

function textOf(finding) {
  if (!texts.has(finding)) {
    texts.set(finding, `${$(".what", finding).textContent} ${finding.dataset.words}`.toLowerCase());
  }
  return texts.get(finding);
}

function filter() {
  const words = search.value.toLowerCase().match(/\S+/g) ?? [];
  const labels = all("search :checked[type=checkbox]").map((box) => box.value);
  matches = findings.filter((finding) =>
    (!relation.value || finding.dataset.relation === relation.value) &&
    labels.every((text) => all(".label", finding).some((label) => label.textContent === text)) &&
    words.every((word) => textOf(finding).includes(word)));
  const shown = new Set(matches.slice(0, limit));
  for (const finding of findings) finding.hidden = !shown.has(finding);
  $("#shown").textContent = matches.length < findings.length ? `${matches.length} of ${findings.length} match` : "";
  $("#none").hidden = matches.length > 0;
  $("#more").hidden = matches.length <= limit;
  $("#more").textContent = `Show all ${matches.length}`;
}

function clearFilters() {
  search.value = relation.value = "";
  for (const box of all("search [type=checkbox]")) box.checked = false;
  filter();
}

// Opening and moving

// fill turns a finding's body, which the browser has read as text, into elements.
function fill(finding) {
  const body = $("noscript", finding);
  if (body) body.outerHTML = body.textContent;
  return finding;
}

function goTo(finding, open) {
  if (!matches.includes(finding)) clearFilters();
  if (finding.hidden) {
    limit = matches.indexOf(finding) + 25;
    filter();
  }
  current = finding;
  if (open) fill(finding).open = true;
  $("summary", finding).focus({ preventScroll: true });
  finding.scrollIntoView({ block: finding.open ? "start" : "nearest" });
}

// step goes on reading: if one finding was open, so is the next.
function step(by) {
  const at = matches.indexOf(current);
  const next = matches[at < 0 ? 0 : at + by];
  if (!next) return;
  const open = at >= 0 && current.open;
  if (open) current.open = false;
  goTo(next, open);
}

function follow(hash) {
  const finding = findings.find((f) => `#${f.id}` === hash);
  if (finding) goTo(finding, true);
}

// Commands and plans

let toastTimer;

// copy goes through the selection, because navigator.clipboard is missing on the
// plain HTTP of many CI servers.
function copy(command) {
  if (!command) return;
  getSelection().selectAllChildren($("pre", command));
  $("#toast").textContent = document.execCommand("copy") ? "Copied" : "Selected: copy it with the keyboard";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), 1500);
}

function copyCommand(index) {
  const finding = matches.includes(current) ? current : matches[0];
  if (!finding) return;
  if (!finding.open) goTo(finding, true);
  copy(all(".body > .command", finding)[index]);
}

function nextView() {
  const views = current ? all("[name=view]", current) : [];
  if (views.length) views[(views.findIndex((view) => view.checked) + 1) % views.length].checked = true;
}

function twinsOf(node) {
  const number = node?.dataset.twins;
  return number ? all(`[data-twins="${number}"]`, node.closest(".pair")) : [];
}

function light(nodes) {
  for (const node of all(".lit")) node.classList.remove("lit");
  for (const node of nodes) node.classList.add("lit");
}

function zoomTo(node) {
  const svg = node.closest("svg");
  const fits = svg.clientWidth >= svg.width.baseVal.value;
  if (!fits) node.closest("form").elements.view.value = "full";
  for (const each of [...twinsOf(node), node]) each.scrollIntoView({ block: "center", inline: "center" });
}

let lastChange = null;

function nextChange() {
  const nodes = current?.open ? all(".node:not(.same)", current) : [];
  if (!nodes.length) return;
  lastChange = nodes[(nodes.indexOf(lastChange) + 1) % nodes.length];
  light([...twinsOf(lastChange), lastChange]);
  zoomTo(lastChange);
}

function switchTheme() {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

// Events

const keys = {
  t: switchTheme,
  "?": () => $("#keys").togglePopover(),
  ...(findings.length && {
    j: () => step(1),
    k: () => step(-1),
    c: () => copyCommand(0),
    v: nextView,
    n: nextChange,
    "/": () => search.select(),
    ...Object.fromEntries([..."123456789"].map((key, i) => [key, () => copyCommand(i)])),
  }),
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  let action = keys[event.key];
  if (event.target === search || event.target === relation) {
    action = event.target === search && event.key === "Enter" && matches[0] && (() => goTo(matches[0], true));
  }
  if (event.key === "Escape" && search && !$(":popover-open")) {
    action = () => (clearFilters(), search.blur());
  }
  if (action) {
    event.preventDefault();
    action();
  }
});

addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#']");
  if (target.closest(".finding > summary")) fill(target.closest(".finding"));
  if (target.closest(".copy")) copy(target.closest(".command"));
  if (target.closest(".node") && getSelection().isCollapsed) zoomTo(target.closest(".node"));
  if (target.closest("#theme")) switchTheme();
  if (target.closest("#more")) {
    const next = matches[limit];
    limit = Infinity;
    filter();
    goTo(next, false);
  }
  if (link?.dataset.filter) {
    clearFilters();
    relation.value = link.dataset.filter;
    filter();
  } else if (link) {
    follow(link.getAttribute("href")); // the address may hold it already
  }
});

addEventListener("pointerover", ({ target }) => light(twinsOf(target.closest(".node"))));
addEventListener("toggle", ({ target }) => target.matches(".finding[open]") && fill(target), true);
addEventListener("focusin", ({ target }) => (current = target.closest?.(".finding") ?? current));
addEventListener("hashchange", () => follow(location.hash));

document.documentElement.classList.add("has-script");
if (findings.length) {
  $("search").addEventListener("input", filter);
  filter();
  follow(location.hash);
}
