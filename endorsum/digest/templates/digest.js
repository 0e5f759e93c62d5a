"use strict";

const MOST_RESULTS = 50;
const search = document.getElementById("search");

const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

// The stories load only when the search is used, so the front page is as quick on any night.
let loading;
function loadStories() {
  loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: "stories.js", onerror: reject });
    script.onload = () => resolve(window.stories.map((story) => ({ story, text: folded(`${story[1]} ${story[2]}`) })));
    document.head.append(script);
  });
  return loading;
}

function card([page, headline, summary, sources, day, status]) {
  const copy = document.getElementById("card").content.cloneNode(true);
  Object.assign(copy.querySelector("a"), { href: page, textContent: headline });
  copy.querySelector(".summary").textContent = summary;
  copy.querySelector(".sources").textContent = counted(sources, "source", "sources");
  copy.querySelector("time").textContent = day ?? "";
  Object.assign(copy.querySelector(".status"), { textContent: status, hidden: status === "new" }).classList.add(status);
  return copy;
}

async function showResults() {
  const stories = await loadStories().catch(() => null);
  const words = folded(search.value).split(/\s+/).filter(Boolean);
  const found = words.length && stories ? stories.filter(({ text }) => words.every((word) => text.includes(word))) : [];
  const more = found.length > MOST_RESULTS ? `; the first ${MOST_RESULTS} are shown` : "";
  const message = stories ? `${counted(found.length, "story", "stories")} found${more}` : "stories.js did not load";
  document.getElementById("found").textContent = words.length ? message : "";
  document.getElementById("results").replaceChildren(...found.slice(0, MOST_RESULTS).map(({ story }) => card(story)));
  document.getElementById("listing").hidden = words.length > 0;
}

if (search) {
  search.hidden = false;
  search.addEventListener("focus", showResults, { once: true });
  search.addEventListener("input", showResults);
}

// Without a script, the link's target shows the passages. With one, the page need not jump.
const sentences = [...document.querySelectorAll(".sentence")];
function choose(chosen) {
  for (const sentence of sentences) {
    sentence.setAttribute("aria-expanded", sentence === chosen);
    document.querySelector(sentence.hash).classList.toggle("open", sentence === chosen);
  }
}
for (const sentence of sentences) {
  sentence.addEventListener("click", (event) => {
    event.preventDefault();
    choose(sentence.getAttribute("aria-expanded") === "true" ? null : sentence);
  });
}
choose(null);

function move(step) {
  const stops = [...document.querySelectorAll(".stop")].filter((stop) => stop.offsetParent);
  stops[Math.max(0, stops.indexOf(document.activeElement) + step)]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const keys = event.target === search
    ? { ArrowDown: () => move(1), Enter: () => move(1) }
    : { j: () => move(1), k: () => move(-1), Escape: () => choose(null), ...(search && { "/": () => search.focus() }) };
  if (keys[event.key]) {
    event.preventDefault();
    keys[event.key]();
  }
});
